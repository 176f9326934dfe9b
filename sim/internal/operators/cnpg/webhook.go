package cnpg

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const maxNameLength = 50

// withDefaults fills in what a schema's fixed defaults cannot.
func withDefaults(db *cluster) *cluster {
	next := db.draft()
	spec, initdb := &next.Spec, &next.Spec.Bootstrap.InitDB
	spec.ImageName = cmp.Or(spec.ImageName, defaultImage)
	spec.Affinity.PodAntiAffinityType = cmp.Or(spec.Affinity.PodAntiAffinityType, "preferred")
	initdb.Database = cmp.Or(initdb.Database, "app")
	initdb.Owner = cmp.Or(initdb.Owner, initdb.Database)
	initdb.Encoding = cmp.Or(initdb.Encoding, "UTF8")
	initdb.LocaleCollate, initdb.LocaleCType = cmp.Or(initdb.LocaleCollate, "C"), cmp.Or(initdb.LocaleCType, "C")
	return next
}

// mutate answers with a JSON patch that adds the defaults.
func mutate(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	patch, err := defaultsPatch(request.Object.Raw)
	if err != nil {
		return deny(apierrors.NewBadRequest(err.Error()))
	}
	return &admissionv1.AdmissionResponse{Allowed: true, Patch: patch, PatchType: new(admissionv1.PatchTypeJSONPatch)}
}

func defaultsPatch(sent []byte) ([]byte, error) {
	var db cluster
	if err := json.Unmarshal(sent, &db); err != nil {
		return nil, err
	}
	defaulted, err := json.Marshal(withDefaults(&db))
	if err != nil {
		return nil, err
	}
	// Merging keeps the fields that our Go type does not have.
	merged, err := jsonpatch.MergePatch(sent, defaulted)
	if err != nil {
		return nil, err
	}
	var whole struct {
		Spec json.RawMessage `json:"spec"`
	}
	if err := json.Unmarshal(merged, &whole); err != nil {
		return nil, err
	}
	return json.Marshal([]map[string]any{{"op": "add", "path": "/spec", "value": whole.Spec}})
}

// validate refuses what a schema cannot: it can parse values, and compare them with the old ones.
func validate(request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	var db, old cluster
	err := json.Unmarshal(request.Object.Raw, &db)
	if err == nil && request.Operation == admissionv1.Update {
		err = json.Unmarshal(request.OldObject.Raw, &old)
	}
	if err != nil {
		return deny(apierrors.NewBadRequest(err.Error()))
	}

	var errs field.ErrorList
	check := func(path *field.Path, value any, problem string) {
		if problem != "" {
			errs = append(errs, field.Invalid(path, value, problem))
		}
	}
	spec, size := field.NewPath("spec"), db.Spec.Storage.Size
	check(field.NewPath("metadata", "name"), db.Name, nameProblem(db.Name))
	check(spec.Child("storage", "size"), size, sizeProblem(size))
	check(spec.Child("storage"), size, shrinkProblem(size, old.Spec.Storage.Size))
	check(spec.Child("imageName"), db.Spec.ImageName, imageProblem(db.Spec.ImageName, old.Spec.ImageName))
	if strategy := db.Spec.PrimaryUpdateStrategy; strategy == "supervised" && db.Spec.Instances == 1 {
		check(spec.Child("primaryUpdateStrategy"), strategy, "supervised update strategy is not allowed for clusters with a single instance")
	}
	if len(errs) > 0 {
		return deny(apierrors.NewInvalid(clusterKind.GroupKind(), db.Name, errs))
	}
	return &admissionv1.AdmissionResponse{Allowed: true}
}

func deny(err *apierrors.StatusError) *admissionv1.AdmissionResponse {
	return &admissionv1.AdmissionResponse{Result: &err.ErrStatus}
}

func nameProblem(name string) string {
	switch {
	case len(validation.IsDNS1035Label(name)) > 0:
		return "cluster name must be a valid DNS label"
	case len(name) > maxNameLength:
		return fmt.Sprintf("the maximum length of a cluster name is %d characters", maxNameLength)
	}
	return ""
}

func sizeProblem(size string) string {
	if size == "" {
		return "Size not configured. Please add it, or a storage request in the pvcTemplate."
	}
	if _, err := resource.ParseQuantity(size); err != nil {
		return "Size value isn't valid"
	}
	return ""
}

func shrinkProblem(size, oldSize string) string {
	next, err := resource.ParseQuantity(size)
	old, oldErr := resource.ParseQuantity(oldSize)
	if err == nil && oldErr == nil && next.Cmp(old) < 0 {
		return fmt.Sprintf("can't shrink existing storage from %s to %s", oldSize, size)
	}
	return ""
}

var majorVersion = regexp.MustCompile(`^[^@]*:(\d+)[^/]*$`)

func imageProblem(image, oldImage string) string {
	major := func(image string) (n int) {
		if match := majorVersion.FindStringSubmatch(image); match != nil {
			n, _ = strconv.Atoi(match[1])
		}
		return n
	}
	switch {
	case image == "":
		return ""
	case strings.HasSuffix(image, ":latest") || !strings.Contains(image, ":"):
		return "Can't use 'latest' as image tag as we can't detect upgrades"
	case major(image) == 0:
		return "invalid version tag"
	case major(image) < major(oldImage):
		return fmt.Sprintf("can't downgrade from major %d to %d", major(oldImage), major(image))
	}
	return ""
}
