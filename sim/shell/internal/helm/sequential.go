package helm

import (
	"errors"

	"helm.sh/helm/v4/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// sequentialClient writes objects one at a time. Helm's own client sends all the objects of a kind concurrently,
// so the UID or address that each object gets from the cluster's seed would differ from run to run.
type sequentialClient struct{ kube.Interface }

func (c sequentialClient) Create(
	resources kube.ResourceList,
	options ...kube.ClientCreateOption,
) (*kube.Result, error) {
	if len(resources) == 0 {
		return c.Interface.Create(resources, options...)
	}
	var failures error
	for i := range resources {
		_, err := c.Interface.Create(resources[i:i+1], options...)
		failures = errors.Join(failures, err)
	}
	if failures != nil {
		return nil, failures
	}
	return &kube.Result{Created: resources}, nil
}

func (c sequentialClient) Delete(
	resources kube.ResourceList,
	policy metav1.DeletionPropagation,
) (_ *kube.Result, failures []error) {
	if len(resources) == 0 {
		return c.Interface.Delete(resources, policy)
	}
	for i := range resources {
		_, errs := c.Interface.Delete(resources[i:i+1], policy)
		failures = append(failures, errs...)
	}
	if failures != nil {
		return nil, failures
	}
	return &kube.Result{Deleted: resources}, nil
}
