package takeaway

import (
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

var (
	// systemKey matches the labels and annotations that kubectl and Kubernetes set for their own use.
	systemKey = regexp.MustCompile(`^(kubectl\.kubernetes\.io/last-applied-configuration|` +
		`kubernetes\.io/metadata\.name|` +
		`(deployment|pv|volume|volume\.beta|batch)\.kubernetes\.io/.*|controller-uid|job-name)$`)
	labImage = regexp.MustCompile(`"image":"(oplab\.example/[\w./:-]+)"`)
)

// filledIn lists, by built-in kind, the path of a field that a controller fills in unless a person has set it.
var filledIn = map[string][]string{
	"Pod":                   {"spec", "nodeName"},
	"PersistentVolumeClaim": {"spec", "volumeName"},
	"PersistentVolume":      {"spec", "claimRef"},
	"ClusterRole":           {"rules"},
}

// settableFields returns a copy of the fields that a user can set. It leaves out the status, and all metadata except
// labels, annotations and finalizers.
func settableFields(source fields) fields {
	copied := fields{}
	maps.Copy(copied, source)
	for _, name := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(copied, name)
	}
	maps.DeleteFunc(copied, func(_ string, field any) bool { return field == nil })
	metadata := fields{}
	for _, name := range []string{"labels", "annotations"} {
		set := fields{}
		maps.Copy(set, mapAt(source, "metadata", name))
		maps.DeleteFunc(set, func(key string, _ any) bool { return systemKey.MatchString(key) })
		metadata[name] = set
	}
	if finalizers, _ := lookUp(source, "metadata", "finalizers").([]any); len(finalizers) > 0 {
		metadata["finalizers"] = finalizers
	}
	copied["metadata"] = metadata
	return runtime.DeepCopyJSON(copied)
}

// document returns the manifest that creates an object again. It leaves out a Secret's data.
func (e applier) document(o *object.Object) document {
	manifest := settableFields(o.Fields())
	if tracksFields(o) {
		// A field with no manager was added by an admission plugin, a webhook or an allocator, which will add it again.
		manifest = settableFields(pickFields(o, false, anyManager))
		written := settableFields(setByPeople(o))
		if !isGenerated(o) {
			manifest["metadata"] = written["metadata"]
		}
		if path := filledIn[o.Kind]; path != nil && e.isFilledIn(o) && lookUp(written, path...) == nil {
			unstructured.RemoveNestedField(manifest, path...)
		}
	}
	e.removeAssigned(o, manifest)

	metadata := mapAt(manifest, "metadata")
	for _, name := range []string{"labels", "annotations"} {
		if len(mapAt(metadata, name)) == 0 {
			delete(metadata, name)
		}
	}
	redacted, variables := e.redact(o, manifest)
	named := unstructured.Unstructured{Object: asMap(redacted)}
	named.SetAPIVersion(e.servedVersion(o))
	named.SetKind(o.Kind)
	named.SetName(o.Name)
	named.SetNamespace(o.Namespace)
	for _, image := range labImage.FindAllSubmatch(o.JSON, -1) {
		e.file.note("The image %s exists only in the lab. A real cluster cannot pull it.",
			e.redactor.text(string(image[1])))
	}
	return document{manifest: named.Object, variables: variables}
}

// tracksFields reports whether an object's managedFields describe it in the version in which it is stored.
func tracksFields(o *object.Object) bool {
	entries := managedFields(o)
	version := stringAt(o.Fields(), "apiVersion")
	isOther := func(entry metav1.ManagedFieldsEntry) bool { return entry.APIVersion != version }
	return len(entries) > 0 && !slices.ContainsFunc(entries, isOther)
}

// isFilledIn reports whether a controller would set the field that [filledIn] names for an object.
func (e applier) isFilledIn(o *object.Object) bool {
	switch {
	case e.kinds[kindOf(o)].Custom:
		return false
	case o.Kind == "ClusterRole":
		return o.Fields()["aggregationRule"] != nil
	}
	return true
}

// removeAssigned removes the fields that are valid only in the cluster that assigned them, even if a person has copied
// them.
func (e applier) removeAssigned(o *object.Object, manifest fields) {
	spec := mapAt(manifest, "spec")
	switch kindOf(o) {
	case namespaceKind:
		delete(manifest, "spec")
	case secretKind:
		delete(manifest, "data")
	case serviceKind:
		if address := stringAt(spec, "clusterIP"); address != "" && address != corev1.ClusterIPNone {
			e.file.note("%s gets a new cluster IP address, because each cluster has its own range of addresses.",
				describe(o.Ref()))
			delete(spec, "clusterIP")
		}
		delete(spec, "clusterIPs")
	case volumeKind:
		delete(mapAt(spec, "claimRef"), "uid")
		delete(mapAt(spec, "claimRef"), "resourceVersion")
	case podKind:
		if node := stringAt(spec, "nodeName"); node != "" {
			e.file.note("%s must run on the node %s. If your cluster has no node with that name, change spec.nodeName.",
				describe(o.Ref()), node)
		}
	case jobKind:
		if spec["manualSelector"] != true {
			delete(spec, "selector")
			maps.DeleteFunc(mapAt(spec, "template", "metadata", "labels"), func(key string, _ any) bool {
				return systemKey.MatchString(key)
			})
		}
	}
}

// servedVersion returns the apiVersion in which an object is stored, unless its CRD no longer serves that.
func (e applier) servedVersion(o *object.Object) string {
	stored := stringAt(o.Fields(), "apiVersion")
	if slices.ContainsFunc(e.view.Kinds, func(kind observe.Kind) bool {
		return kind.Resource == o.Resource && kind.GroupVersion().String() == stored
	}) {
		return stored
	}
	return e.kinds[kindOf(o)].GroupVersion().String()
}
