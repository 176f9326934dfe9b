package apiserver

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/endpoints/request"

	"oplab/sim/internal/apiserver/admit"
	"oplab/sim/internal/apiserver/kinds"
)

// admitExec passes an exec through admission, as the operation CONNECT. It follows handlers.ConnectResource.
func admitExec(r *http.Request, info *request.RequestInfo) error {
	ctx, query := r.Context(), r.URL.Query()
	who, _ := request.UserFrom(ctx)
	options := &corev1.PodExecOptions{
		Container: query.Get("container"), Command: query["command"], Stdout: true, Stderr: true,
	}
	core := corev1.SchemeGroupVersion
	attributes := admission.NewAttributesRecord(options, nil, core.WithKind("PodExecOptions"),
		info.Namespace, info.Name, core.WithResource("pods"), "exec", admission.Connect, nil, false, who)
	plugins := admit.Chain{Server: admissionServer{}}
	types := admission.NewObjectInterfacesFromScheme(kinds.Scheme)
	if err := plugins.Admit(ctx, attributes, types); err != nil {
		return err
	}
	return plugins.Validate(ctx, attributes, types)
}
