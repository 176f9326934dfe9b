package helm

import (
	"errors"

	"helm.sh/helm/v4/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// orderlyClient writes objects one by one. Helm's own sends all those of a kind at once,
// which would leave it to a race which object draws which UID or address from the seed.
type orderlyClient struct{ kube.Interface }

func (c orderlyClient) Create(resources kube.ResourceList, options ...kube.ClientCreateOption) (*kube.Result, error) {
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

func (c orderlyClient) Delete(resources kube.ResourceList, policy metav1.DeletionPropagation) (_ *kube.Result, failures []error) {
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
