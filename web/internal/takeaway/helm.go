package takeaway

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// maxReleaseBytes limits the total decompressed size of one cluster's release records.
const maxReleaseBytes = 32 << 20

// isReleaseRecord reports whether an object is the Secret in which Helm keeps one revision of a release.
func isReleaseRecord(o *object.Object) bool {
	return hasKind(o, secretKind) && stringAt(o.Fields(), "type") == "helm.sh/release.v1"
}

// helmRelease is the current revision of a release, with the records of all its revisions.
type helmRelease struct {
	*release.Release
	history []*object.Object
}

// helmInstaller finds the Helm releases in a cluster, and makes the commands that install them again.
type helmInstaller struct{ *export }

// readReleases returns the installed releases, and records their secret values in the redactor.
func (e helmInstaller) readReleases() (releases []helmRelease) {
	histories := map[string][]*object.Object{}
	for _, o := range e.objects {
		if isReleaseRecord(o) && !o.Deleting {
			name := o.Namespace + "/" + o.Labels["name"]
			histories[name] = append(histories[name], o)
		}
	}
	budget := &io.LimitedReader{N: maxReleaseBytes}
	for _, name := range sortedKeys(histories) {
		r, err := readRelease(currentRevision(histories[name]), budget)
		switch {
		case err != nil:
			e.file.note("The Helm release %s is not in this file, because the Secret that stores it cannot be read.",
				name)
		case r.Info.Status != "uninstalled":
			e.recordSecretValues(r)
			releases = append(releases, helmRelease{r, histories[name]})
		}
	}
	return releases
}

// claimReleases marks the objects of each release whose chart has a known address as installed. The objects of any
// other release get manifests in the file.
func (e helmInstaller) claimReleases(releases []helmRelease) (installs []install) {
	for _, r := range releases {
		if chart, found := e.chartOf(r.Release, r.history); found {
			installs = append(installs, e.claimRelease(r.Release, chart))
		} else {
			e.inlineRelease(r.Release)
		}
	}
	return installs
}

// currentRevision returns the record that is deployed, or else the newest.
func currentRevision(history []*object.Object) *object.Object {
	return slices.MaxFunc(history, func(a, b *object.Object) int {
		rank := func(o *object.Object) string {
			return fmt.Sprintf("%d%020s", boolToInt(o.Labels["status"] == "deployed"), o.Labels["version"])
		}
		return strings.Compare(rank(a), rank(b))
	})
}

// readRelease decodes a release record, and subtracts its size from the budget. The Secret is not trusted, because
// anyone may have written it.
func readRelease(record *object.Object, budget *io.LimitedReader) (*release.Release, error) {
	encoded := bytes.NewReader(object.As[corev1.Secret](record).Data["release"])
	var err error
	budget.R, err = gzip.NewReader(base64.NewDecoder(base64.StdEncoding, encoded))
	if err != nil {
		return nil, err
	}
	r := &release.Release{}
	if err := json.NewDecoder(budget).Decode(r); err != nil {
		return nil, err
	}
	if r.Info == nil || r.Chart == nil || r.Chart.Metadata == nil || validation.IsDNS1123Subdomain(r.Name) != nil {
		return nil, errors.New("a part of the release is missing")
	}
	r.Namespace = record.Namespace
	return r, nil
}

// chartOf finds a release's chart in the catalog by comparing templates. If the chart has two addresses, it prefers the
// address that the user read.
func (e helmInstaller) chartOf(r *release.Release, history []*object.Object) (best observe.CatalogChart, found bool) {
	templates := map[string]string{}
	for _, template := range r.Chart.Templates {
		if template != nil {
			templates[template.Name] = string(template.Data)
		}
	}
	for _, chart := range e.catalog.Charts {
		sameVersion := chart.Name == r.Chart.Name() && chart.Version == r.Chart.Metadata.Version
		if !sameVersion || !maps.Equal(chart.Templates, templates) {
			continue
		}
		wasRead := slices.ContainsFunc(history, func(record *object.Object) bool {
			return slices.ContainsFunc(record.Origin.Recorded().Fetched, func(address string) bool {
				return strings.HasPrefix(address, chart.Address)
			})
		})
		if wasRead {
			return chart, true
		}
		if !found {
			best = chart
			found = true
		}
	}
	return best, found
}

func (e helmInstaller) claimRelease(r *release.Release, chart observe.CatalogChart) install {
	in := install{title: fmt.Sprintf("Install the Helm release %s.", r.Name), hasValues: len(r.Config) > 0}
	manifests := manifestsOf(r)
	for _, manifest := range manifests {
		ref, served := e.refOfManifest(manifest, r.Namespace)
		switch o := ref.In(e.view); {
		case !served:
		case o == nil || o.Deleting:
			in.deleted = append(in.deleted, ref)
		default:
			in.objects = append(in.objects, o)
			e.installed[o] = manifest.Object
		}
	}
	if namespace := e.get(namespaceKind, "", r.Namespace); isMadeByHelm(namespace) && e.installed[namespace] == nil {
		in.objects = append(in.objects, namespace)
		e.installed[namespace] = fields{}
	}
	for _, hook := range hooksOf(r) {
		if ref, _ := e.refOfManifest(hook, r.Namespace); ref.In(e.view) != nil {
			e.installed[ref.In(e.view)] = hook.Object
		}
	}

	reference := chart.Address
	if chart.Alias != "" {
		reference = chart.Alias + "/" + chart.Name
		in.commands = append(in.commands, "helm repo add "+chart.Alias+" "+chart.Address)
	}
	command := []string{
		"helm upgrade --install", r.Name, reference,
		"--version", chart.Version, "-n", r.Namespace, "--create-namespace",
	}
	command = append(command, e.valueFlags(r, manifests)...)
	in.commands = append(in.commands, strings.Join(command, " "))

	if chart.LabOnly {
		e.file.note("The chart %s exists only in the lab. A real cluster cannot install it.", reference)
	}
	if r.Info.Status != "deployed" {
		e.file.note("The Helm release %s/%s did not install completely in the lab, and may fail again.",
			r.Namespace, r.Name)
	}
	return in
}

// isMadeByHelm reports whether a Namespace, which may be nil, came from --create-namespace.
func isMadeByHelm(namespace *object.Object) bool {
	isHelm := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == helmManager }
	return namespace != nil && isByPerson(namespace) && slices.ContainsFunc(managedFields(namespace), isHelm)
}

// inlineRelease puts the manifests of a release's objects in the file, because its chart cannot be downloaded.
func (e helmInstaller) inlineRelease(r *release.Release) {
	e.file.note("The chart %s of the Helm release %s/%s has no known address, "+
		"so this file has the manifests of its objects. If you install the chart again, Helm manages those objects.",
		e.redactor.text(r.Chart.Name()), r.Namespace, r.Name)
	for _, manifest := range manifestsOf(r) {
		ref, _ := e.refOfManifest(manifest, r.Namespace)
		if o := ref.In(e.view); o != nil && e.needsManifest(o) {
			e.own[o] = true
		}
	}
}

// manifestsOf returns what a release installs: the chart's crds folder, and its rendered templates.
func manifestsOf(r *release.Release) (manifests []*unstructured.Unstructured) {
	for _, file := range r.Chart.Files {
		if file != nil && strings.HasPrefix(file.Name, "crds/") {
			manifests = append(manifests, parseManifests(string(file.Data))...)
		}
	}
	return append(manifests, parseManifests(r.Manifest)...)
}

func hooksOf(r *release.Release) (manifests []*unstructured.Unstructured) {
	for _, hook := range r.Hooks {
		if hook != nil {
			manifests = append(manifests, parseManifests(hook.Manifest)...)
		}
	}
	return manifests
}

// parseManifests returns the documents before the first invalid one, in the form in which they would be stored.
func parseManifests(documents string) (manifests []*unstructured.Unstructured) {
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(documents))
	for {
		var manifest *unstructured.Unstructured
		if err := decoder.Decode(&manifest); err != nil {
			return manifests
		}
		if manifest == nil {
			continue
		}
		// A built-in type drops its empty fields.
		converter := runtime.DefaultUnstructuredConverter
		typed, err := scheme.Scheme.New(manifest.GroupVersionKind())
		if err == nil && converter.FromUnstructured(manifest.Object, typed) == nil {
			manifest.Object, _ = converter.ToUnstructured(typed) // It has just been converted from that form.
		}
		manifests = append(manifests, manifest)
	}
}
