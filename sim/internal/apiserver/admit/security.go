package admit

import (
	"context"
	"errors"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/warning"
	podsecurity "k8s.io/pod-security-admission/admission"
	"k8s.io/pod-security-admission/admission/api/load"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/metrics"
	"k8s.io/pod-security-admission/policy"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

var podSecurity = sync.OnceValues(func() (*podsecurity.Admission, error) {
	defaults, loadErr := load.LoadFromData(nil)
	checks, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	plugin := &podsecurity.Admission{
		Configuration: defaults, Evaluator: checks, Metrics: metrics.NewPrometheusRecorder(api.LatestVersion()),
		NamespaceGetter: requestCluster{}, PodLister: requestCluster{},
	}
	return plugin, errors.Join(loadErr, err, plugin.CompleteConfiguration())
})

// checkPodSecurity runs upstream's PodSecurity plugin, which a namespace turns on with labels.
func checkPodSecurity(ctx context.Context, a admission.Attributes) error {
	plugin, err := podSecurity()
	if err != nil {
		return err
	}
	resource := a.GetResource().GroupResource()
	writes := a.GetOperation() == admission.Create || a.GetOperation() == admission.Update
	if !writes || resource != corev1.Resource("namespaces") && !plugin.PodSpecExtractor.HasPodSpec(resource) {
		return nil
	}
	response := plugin.Validate(ctx, &api.AttributesRecord{
		Name:        a.GetName(),
		Namespace:   a.GetNamespace(),
		Kind:        a.GetKind(),
		Resource:    a.GetResource(),
		Subresource: a.GetSubresource(),
		Operation:   admissionv1.Operation(a.GetOperation()),
		Object:      a.GetObject(),
		OldObject:   a.GetOldObject(),
		Username:    a.GetUserInfo().GetName(),
	})
	for _, text := range response.Warnings {
		warning.AddWarning(ctx, "", text)
	}
	if response.Allowed {
		return nil
	}
	return &apierrors.StatusError{ErrStatus: *response.Result}
}

// requestCluster reads the cluster that is in a request's context.
type requestCluster struct{}

func (requestCluster) GetNamespace(ctx context.Context, name string) (*corev1.Namespace, error) {
	if namespace := object.Get[corev1.Namespace](registry.From(ctx), "", name); namespace != nil {
		return namespace, nil
	}
	return nil, apierrors.NewNotFound(corev1.Resource("namespaces"), name)
}

func (requestCluster) ListPods(ctx context.Context, namespace string) ([]*corev1.Pod, error) {
	return object.List[corev1.Pod](registry.From(ctx), namespace), nil
}
