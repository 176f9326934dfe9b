package apiserver

import (
	"encoding/json"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/endpoints/request"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// isExec reports whether a request comes from the lab's own kubectl exec.
// A real kubectl exec upgrades its connection, which is not simulated.
func isExec(r *http.Request, info *request.RequestInfo) bool {
	return info.APIGroup == "" && info.Resource == "pods" && info.Subresource == "exec" && info.Verb == "create" &&
		r.URL.Query().Has(registry.ExecAtOnce)
}

func serveExec(w http.ResponseWriter, r *http.Request) {
	backend := registry.From(r.Context())
	info, _ := request.RequestInfoFrom(r.Context())
	pod := object.Get[corev1.Pod](backend, info.Namespace, info.Name)
	switch {
	case pod == nil:
		fail(w, r, apierrors.NewNotFound(corev1.Resource("pods"), info.Name))
		return
	case pod.Spec.NodeName == "":
		fail(w, r, apierrors.NewBadRequest("pod "+pod.Name+" does not have a host assigned"))
		return
	}
	result, err := backend.Pods.Exec(pod, r.URL.Query().Get("container"), r.URL.Query()["command"])
	if err != nil {
		result = registry.ExecResult{Refusal: err.Error()}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(result) // An error means that the client has gone.
}
