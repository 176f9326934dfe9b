package olm

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const grpcPort = 50051

// reconcileSource runs a catalog's image as a bare pod, and reports whether it answers.
func reconcileSource(c *loop.Context, source *catalogSource) (loop.Result, error) {
	if source.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	ours := labels.Set{"olm.catalogSource": source.Name}
	pods := slices.DeleteFunc(object.Owned[corev1.Pod](c, source.UID), func(pod *corev1.Pod) bool { return !podstate.Active(pod) })
	if len(pods) > 0 && pods[0].Spec.Containers[0].Image != source.Spec.Image {
		return loop.Result{}, c.Delete(pods[0])
	}
	if len(pods) == 0 {
		pod := &corev1.Pod{ObjectMeta: kit.Child(source, "", ours), Spec: restricted(kit.Running("", "registry-server", source.Spec.Image))}
		pod.GenerateName = source.Name + "-"
		if err := c.Create(pod); err != nil {
			return loop.Result{}, err
		}
	}
	if _, err := kit.Keep(c, kit.Service(kit.Child(source, source.Name, ours), ours, kit.Port("grpc", grpcPort))); err != nil {
		return loop.Result{}, err
	}
	next := new(*source)
	next.Status.Connection.Address, next.Status.Connection.State = fmt.Sprintf("%s.%s.svc:%d", source.Name, source.Namespace, grpcPort), "TRANSIENT_FAILURE"
	if slices.ContainsFunc(pods, podstate.Ready) {
		next.Status.Connection.State = "READY"
	}
	return loop.Result{}, c.Patch(source, next, "status")
}

// restricted makes a pod fit for the Pod Security level of OLM's namespace.
func restricted(pod corev1.PodSpec) corev1.PodSpec {
	pod.SecurityContext = &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}}
	pod.Containers[0].SecurityContext = &corev1.SecurityContext{AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}}
	return pod
}

// in returns what a source offers to a namespace. Only OperatorHub's image holds anything here.
func (h hub) in(source *catalogSource, namespace string) hub {
	if source == nil || !strings.HasPrefix(source.Spec.Image, catalogImage) || source.Status.Connection.State != "READY" ||
		source.Namespace != home && source.Namespace != namespace {
		return nil
	}
	return h
}

var manifestKind = schema.GroupVersionKind{Group: "packages.operators.coreos.com", Version: "v1", Kind: "PackageManifest"}

// packageServer is an API server of its own. PackageManifest is no CRD: each is made up on request, from the catalogs.
func packageServer(h hub) *loop.Program {
	return &loop.Program{
		Name: "packageserver", Image: observe.Image{Repository: image, Subcommand: "/bin/package-server"},
		API: &registry.Extension{Column: "Catalog", ColumnPath: []string{"status", "catalogSourceDisplayName"}, Resource: registry.Resource{
			GroupVersionResource: manifestKind.GroupVersion().WithResource("packagemanifests"),
			Kind:                 manifestKind.Kind, Singular: "packagemanifest", Namespaced: true, Verbs: []string{"get", "list"},
		}},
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
		channels = append(channels, map[string]any{"name": channel.Name, "currentCSV": l.csvName(newest), "entries": entries, "currentCSVDesc": map[string]any{
			"displayName": l.Display, "description": l.About, "version": newest, "installModes": channel.installModes(),
		}})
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
