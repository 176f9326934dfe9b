package olm

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
)

var manifestKind = schema.GroupVersionKind{
	Group:   "packages.operators.coreos.com",
	Version: "v1",
	Kind:    "PackageManifest",
}

// packageServer is an extension API server. PackageManifest is not a CRD, and none is stored.
// The server builds them from the catalogs for each request.
func packageServer(h hub) *loop.Program {
	return &loop.Program{
		Name: "packageserver", Image: observe.Image{Repository: image, Subcommand: "/bin/package-server"},
		API: &registry.Extension{
			Column:     "Catalog",
			ColumnPath: []string{"status", "catalogSourceDisplayName"},
			Resource: registry.Resource{
				GroupVersionResource: manifestKind.GroupVersion().WithResource("packagemanifests"),
				Kind:                 manifestKind.Kind,
				Singular:             "packagemanifest",
				Namespaced:           true,
				Verbs:                []string{"get", "list"},
			},
		},
		List: func(c *loop.Context, namespace string) (manifests []unstructured.Unstructured) {
			for _, source := range object.List[catalogSource](c, "") {
				shownIn := namespace
				if namespace == metav1.NamespaceAll {
					shownIn = source.Namespace
				}
				for _, listing := range h.in(source, shownIn) {
					manifests = append(manifests, listing.manifest(source, shownIn))
				}
			}
			return manifests
		},
	}
}

func (l Listing) manifest(source *catalogSource, namespace string) unstructured.Unstructured {
	var channels []any
	for _, channel := range l.Channels {
		var entries []any
		for _, version := range slices.Backward(channel.Versions) {
			entries = append(entries, map[string]any{"name": l.csvName(version), "version": version})
		}
		newest := channel.Versions[len(channel.Versions)-1]
		channels = append(channels, map[string]any{
			"name":       channel.Name,
			"currentCSV": l.csvName(newest),
			"entries":    entries,
			"currentCSVDesc": map[string]any{
				"displayName":  l.Display,
				"description":  l.About,
				"version":      newest,
				"installModes": channel.installModes(),
			},
		})
	}
	manifest := unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{}, "status": map[string]any{
		"packageName": l.Name, "defaultChannel": l.Channels[0].Name, "channels": channels,
		"catalogSource": source.Name, "catalogSourceNamespace": source.Namespace,
		"catalogSourceDisplayName": source.Spec.DisplayName, "catalogSourcePublisher": source.Spec.Publisher,
	}}}
	manifest.SetGroupVersionKind(manifestKind)
	manifest.SetNamespace(namespace)
	manifest.SetName(l.Name)
	manifest.SetCreationTimestamp(source.CreationTimestamp)
	manifest.SetLabels(map[string]string{"catalog": source.Name, "catalog-namespace": source.Namespace})
	return manifest
}
