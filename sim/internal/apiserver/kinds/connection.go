package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/apiserver/registry"
)

var (
	streamVerbs = []string{"create", "get"}
	proxyVerbs  = []string{"create", "delete", "get", "patch", "update"}
)

// connections holds the subresources that connect a client to a node or a container.
// Discovery lists them, but they have no endpoints, so a request is told that they are not simulated.
var connections = map[schema.GroupResource][]registry.Subresource{
	corev1.Resource("nodes"):    {connection("proxy", "NodeProxyOptions", proxyVerbs)},
	corev1.Resource("services"): {connection("proxy", "ServiceProxyOptions", proxyVerbs)},
	corev1.Resource("pods"): {
		connection("attach", "PodAttachOptions", streamVerbs),
		connection("exec", "PodExecOptions", streamVerbs),
		connection("portforward", "PodPortForwardOptions", streamVerbs),
		connection("proxy", "PodProxyOptions", proxyVerbs),
	},
}

func connection(name, options string, verbs []string) registry.Subresource {
	return registry.Subresource{Name: name, Kind: corev1.SchemeGroupVersion.WithKind(options), Verbs: verbs}
}
