package policy

import (
	"fmt"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"oplab/sim/internal/apiserver/registry"
)

// informerFor returns the source of a policy's parameters. It follows policySource.ensureParamsForPolicyLocked.
func informerFor(c *cluster, kind *registrationv1.ParamKind) (informers.GenericInformer, meta.RESTScope, error) {
	resource := c.resourceFor(kindOf(kind))
	if resource == nil {
		return nil, nil, fmt.Errorf("failed to find resource referenced by paramKind: '%v'", kindOf(kind))
	}
	if !slices.Contains(resource.Verbs, "list") {
		return nil, nil, fmt.Errorf("paramKind kind `%v` not yet synced to use for admission", kind)
	}
	scope := meta.RESTScopeRoot
	if resource.Namespaced {
		scope = meta.RESTScopeNamespace
	}
	return params{cluster: c, resource: resource}, scope, nil
}

// params stands in for an informer and its lister. It reads from the storage that serves the parameters' kind, so the
// objects have their defaults, and are in the version that the policy names.
type params struct {
	cluster   *cluster
	resource  *registry.Resource
	namespace string
}

// synced is an informer that is always up to date. The dispatchers ask it nothing else.
type synced struct{ cache.SharedIndexInformer }

func (synced) HasSynced() bool { return true }

func (p params) Informer() cache.SharedIndexInformer { return synced{} }
func (p params) Lister() cache.GenericLister         { return p }

func (p params) ByNamespace(namespace string) cache.GenericNamespaceLister {
	p.namespace = namespace
	return p
}

func (p params) Get(name string) (runtime.Object, error) {
	storage, types, err := p.storage()
	if err != nil {
		return nil, err
	}
	obj, err := storage.Get(request.WithNamespace(p.cluster.ctx, p.namespace), name, &metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	budgetFrom(p.cluster.ctx).spend(parameterCost)
	return types.ConvertToVersion(obj, p.resource.GroupVersion())
}

func (p params) List(selector labels.Selector) ([]runtime.Object, error) {
	budget := budgetFrom(p.cluster.ctx)
	if budget.exhausted() {
		return nil, nil // The request will be refused, so there is no need to evaluate anything more.
	}
	storage, types, err := p.storage()
	if err != nil {
		return nil, err
	}
	ctx := request.WithNamespace(p.cluster.ctx, p.namespace)
	list, err := storage.List(ctx, &internalversion.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	budget.spend(parameterCost * int64(meta.LenList(list)))
	items, err := meta.ExtractList(list)
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = types.ConvertToVersion(items[i], p.resource.GroupVersion())
	}
	return items, err
}

type reader interface {
	rest.Getter
	rest.Lister
}

func (p params) storage() (reader, runtime.ObjectConvertor, error) {
	endpoint, err := p.cluster.server.Endpoint(p.cluster.backend, p.resource.GroupVersionResource)
	if err != nil {
		return nil, nil, err
	}
	storage, readable := endpoint.Storage.(reader)
	if !readable {
		return nil, nil, apierrors.NewMethodNotSupported(p.resource.GroupResource(), "list")
	}
	return storage, endpoint.Scope.Convertor, nil
}
