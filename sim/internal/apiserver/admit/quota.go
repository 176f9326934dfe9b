package admit

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	upstream "k8s.io/apiserver/pkg/quota/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/policy"
	"oplab/sim/internal/apiserver/quota"
	"oplab/sim/internal/apiserver/registry"
)

// chargeQuotas follows the ResourceQuota plugin. It compares the request with each quota's status, and adds the
// request to status.used. It never counts the stored objects, which is the work of the quota controller.
func chargeQuotas(ctx context.Context, server policy.Server, a admission.Attributes) error {
	backend := registry.From(ctx)
	resource := a.GetResource().GroupResource()
	if a.GetNamespace() == "" || resource == corev1.Resource("namespaces") {
		return nil
	}
	stored := object.List[corev1.ResourceQuota](backend, a.GetNamespace())
	if len(stored) == 0 {
		return nil
	}
	evaluator := quota.For(resource, backend.Now())
	if evaluator == nil {
		return nil
	}
	before := make([]corev1.ResourceQuota, len(stored))
	for i := range stored {
		before[i] = *stored[i]
	}
	after, err := resourcequota.CheckRequest(before, a, evaluator, nil)
	if err != nil || a.IsDryRun() {
		return err
	}
	if a.GetOperation() == admission.Create && backend.Get(resource, a.GetNamespace(), a.GetName()) != nil {
		// The store will refuse the name. Upstream charges the request anyway, and corrects that within five minutes.
		return nil
	}
	for i := range after {
		if upstream.Equals(before[i].Status.Used, after[i].Status.Used) {
			continue
		}
		if err := storeUsage(ctx, server, &after[i]); err != nil {
			return err
		}
	}
	return nil
}

func storeUsage(ctx context.Context, server policy.Server, charged *corev1.ResourceQuota) error {
	backend := registry.From(ctx)
	endpoint, err := server.Endpoint(backend, corev1.SchemeGroupVersion.WithResource("resourcequotas"))
	if err != nil {
		return err
	}
	// The trace must describe the request's own object, which is stored after this write.
	defer func(trace *registry.Trace) { backend.Trace = trace }(backend.Trace)
	backend.Trace = nil
	_, err = endpoint.Storage.(registry.REST).Amend(ctx, charged.Name, nil, nil, func(stored runtime.Object) error {
		stored.(*corev1.ResourceQuota).Status.Used = charged.Status.Used
		return nil
	})
	return err
}
