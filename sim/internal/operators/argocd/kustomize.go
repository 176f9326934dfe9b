package argocd

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// kustomizeOptions holds the changes that Argo CD makes to a kustomization before it builds it.
type kustomizeOptions struct {
	NamePrefix  string            `json:"namePrefix,omitempty"`
	NameSuffix  string            `json:"nameSuffix,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
	Images      []string          `json:"images,omitempty"`
	Labels      map[string]string `json:"commonLabels,omitempty"`
	Annotations map[string]string `json:"commonAnnotations,omitempty"`
	Replicas    []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas,omitempty"`
}

// kustomizePrefix is the namePrefix in the example's own kustomization.
const kustomizePrefix = "kustomize-"

// kustomize changes the example's Service and Deployment as kustomize build would.
// It does not call kustomize's library, which can fetch any address that its input names.
func kustomize(objects []*unstructured.Unstructured, options kustomizeOptions) error {
	for _, obj := range objects {
		original := obj.GetName()
		obj.SetName(cmp.Or(options.NamePrefix, kustomizePrefix) + original + options.NameSuffix)
		obj.SetNamespace(options.Namespace)
		addTo(obj, options.Labels, "metadata", "labels")
		addTo(obj, options.Annotations, "metadata", "annotations")
		if obj.GetKind() == "Service" {
			addTo(obj, options.Labels, "spec", "selector")
			continue
		}
		addTo(obj, options.Labels, "spec", "selector", "matchLabels")
		addTo(obj, options.Labels, "spec", "template", "metadata", "labels")
		addTo(obj, options.Annotations, "spec", "template", "metadata", "annotations")
		for _, replicas := range options.Replicas {
			if replicas.Name != original && replicas.Name != obj.GetName() {
				return fmt.Errorf("resource with name %s does not match a config with the following GVK "+
					"[Deployment StatefulSet ReplicaSet ReplicationController]", replicas.Name)
			}
			obj.Object["spec"].(map[string]any)["replicas"] = int64(replicas.Count.IntValue())
		}
		containers, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "template", "spec", "containers")
		container := containers.([]any)[0].(map[string]any)
		for _, change := range options.Images {
			container["image"] = changeImage(container["image"].(string), change)
		}
	}
	return nil
}

// addTo adds entries to the map at a path.
func addTo(obj *unstructured.Unstructured, entries map[string]string, path ...string) {
	if len(entries) > 0 {
		current, _, _ := unstructured.NestedStringMap(obj.Object, path...)
		_ = unstructured.SetNestedStringMap(obj.Object, labels.Merge(current, entries), path...) // The path has maps.
	}
}

// changeImage applies a change such as NAME:TAG, NAME=OTHER or NAME=OTHER:TAG, if the image has that name.
func changeImage(image, change string) string {
	name, version := splitImage(image)
	from, to, renames := strings.Cut(change, "=")
	if !renames {
		to = change
	}
	if matched, _ := splitImage(from); matched != name {
		return image
	}
	newName, newVersion := splitImage(to)
	return newName + cmp.Or(newVersion, version)
}

// splitImage separates an image's name from its tag and digest, which keep their first : or @.
func splitImage(image string) (name, version string) {
	last := strings.LastIndex(image, "/") + 1
	if at := strings.IndexAny(image[last:], ":@"); at >= 0 {
		return image[:last+at], image[last+at:]
	}
	return image, ""
}
