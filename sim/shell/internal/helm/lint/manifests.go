package lint

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/lint/support"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/apiserver/pkg/endpoints/deprecation"
	"k8s.io/client-go/kubernetes/scheme"

	"oplab/sim/shell/internal/helm/chartfs"
)

// k8sYamlStruct is the part of an object that the rules read. The names of these two types and their fields appear in
// the errors about a value of the wrong type, so they are Helm's.
type k8sYamlStruct struct {
	APIVersion string `json:"apiVersion"`
	Kind       string
	Metadata   k8sYamlMetadata
}

type k8sYamlMetadata struct{ Namespace, Name string }

// eachObject calls check for each document of a file that is not empty.
// It reports the first document that is not valid YAML, and then returns false.
func eachObject(l *linter, file, text string, check func(k8sYamlStruct)) bool {
	documents := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var object *k8sYamlStruct
		switch err := documents.Decode(&object); {
		case errors.Is(err, io.EOF):
			return true
		case err != nil:
			l.report(support.ErrorSev, file, "unable to parse YAML: %w", err)
			return false
		case object != nil:
			check(*object)
		}
	}
}

// checkManifest checks the output of one template, and reports whether it is valid YAML.
func checkManifest(l *linter, file, text string) bool {
	if strings.TrimSpace(text) == "" {
		return true
	}
	if line := firstLine(text); line[0] == ' ' || line[0] == '\t' {
		l.report(support.WarningSev, file,
			"document starts with an illegal indent: %q, which may cause parsing problems", line)
	}
	// Helm looks for a selector in the whole file, and not in the object that needs it.
	hasSelector := strings.Contains(text, "matchLabels") || strings.Contains(text, "matchExpressions")
	return eachObject(l, file, text, func(object k8sYamlStruct) {
		checkObjectName(l, file, object)
		checkDeprecation(l, file, object)
		isWorkload := slices.Contains([]string{"Deployment", "ReplicaSet", "DaemonSet", "StatefulSet"}, object.Kind)
		if isWorkload && !hasSelector {
			l.report(support.ErrorSev, file, "a %s must contain matchLabels or matchExpressions, and %q does not",
				object.Kind, object.Metadata.Name)
		}
		if object.Kind == "List" {
			checkList(l, file, text)
		}
	})
}

// firstLine returns the first line that is not blank.
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

func checkObjectName(l *linter, file string, object k8sYamlStruct) {
	problemsOf := validation.IsDNS1123Subdomain
	switch strings.ToLower(object.Kind) {
	case "certificatesigningrequest":
		return
	case "service":
		problemsOf = validation.IsDNS1035Label
	case "namespace":
		problemsOf = validation.IsDNS1123Label
	case "role", "rolebinding", "clusterrole", "clusterrolebinding":
		problemsOf = content.IsPathSegmentName
	}
	name := object.Metadata.Name
	var problems field.ErrorList
	for _, problem := range problemsOf(name) {
		problems = append(problems, field.Invalid(field.NewPath("metadata", "name"), name, problem))
	}
	if len(problems) > 0 {
		l.report(support.WarningSev, file,
			"object name does not conform to Kubernetes naming requirements: %q: %w", name, problems.ToAggregate())
	}
}

func checkDeprecation(l *linter, file string, object k8sYamlStruct) {
	kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
	builtin, err := scheme.Scheme.New(kind)
	if err != nil {
		return // Only a built-in kind can be known to be deprecated.
	}
	builtin.GetObjectKind().SetGroupVersionKind(kind)
	major, _ := strconv.Atoi(l.KubeVersion.Major)
	minor, _ := strconv.Atoi(l.KubeVersion.Minor)
	if deprecation.IsDeprecated(builtin, major, minor) {
		l.report(support.WarningSev, file, "%s", deprecation.WarningMessage(builtin))
	}
}

func checkList(l *linter, file, text string) {
	const policy = "helm.sh/resource-policy"
	var list struct {
		Items []struct {
			Metadata struct{ Annotations map[string]string }
		}
	}
	if err := yaml.Unmarshal([]byte(text), &list); err != nil {
		l.report(support.ErrorSev, file, "unable to parse YAML: %w", err)
		return
	}
	for _, item := range list.Items {
		if _, hasPolicy := item.Metadata.Annotations[policy]; hasPolicy {
			l.report(support.ErrorSev, file, "annotation '%s' within List objects are ignored", policy)
			return
		}
	}
}

// checkCRDs follows rules.Crds.
func checkCRDs(l *linter) {
	const folder = "crds/"
	if !l.has(folder) || l.failed(folder, l.checkFolder(folder)) {
		return
	}
	c, err := chartfs.Load(l.files, l.dir)
	if l.failed(folder, err) {
		return
	}
	for _, crd := range c.CRDObjects() {
		isValid := eachObject(l, crd.Name, string(crd.File.Data), func(object k8sYamlStruct) {
			if !strings.HasPrefix(object.APIVersion, "apiextensions.k8s.io") {
				l.report(support.ErrorSev, crd.Name, "apiVersion is not in 'apiextensions.k8s.io'")
			}
			if object.Kind != "CustomResourceDefinition" {
				l.report(support.ErrorSev, crd.Name, "object kind is not 'CustomResourceDefinition'")
			}
		})
		if !isValid {
			return
		}
	}
}
