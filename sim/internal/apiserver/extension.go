package apiserver

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

// extension is a read-only resource that a pod serves through an APIService. Its objects are not stored.
type extension struct {
	*registry.Extension
	list func(namespace string) ([]unstructured.Unstructured, error)
}

// extensions returns the extensions whose pods can be reached now.
func extensions(backend *registry.Backend) (found []extension) {
	for _, registered := range object.List[apiregistrationv1.APIService](backend, "") {
		ref := registered.Spec.Service
		if ref == nil {
			continue
		}
		if pod, _, err := registry.Dial(backend, ref.Namespace, ref.Name, ptr.Deref(ref.Port, 443)); err == nil {
			if api, list := backend.Pods.Extension(pod); api != nil && api.Group == registered.Spec.Group {
				found = append(found, extension{api, list})
			}
		}
	}
	return found
}

// discoverable returns the resources that discovery lists.
func discoverable(backend *registry.Backend) []*registry.Resource {
	resources := Resources(backend)
	// All CRDs' groups have the same priority, so the order of their names decides which group an ambiguous kind means.
	fromCRDs := resources[len(kinds.All().Resources):]
	slices.SortStableFunc(fromCRDs, func(a, b *registry.Resource) int { return strings.Compare(a.Group, b.Group) })
	for _, e := range extensions(backend) {
		resources = append(resources, &e.Resource)
	}
	return resources
}

func (e extension) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := e.answer(r)
	if err != nil {
		fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	_ = json.NewEncoder(w).Encode(answer) // An error means that the client has gone.
}

func (e extension) answer(r *http.Request) (any, error) {
	info, _ := request.RequestInfoFrom(r.Context())
	if !slices.Contains(e.Verbs, info.Verb) || info.Subresource != "" {
		return nil, apierrors.NewMethodNotSupported(e.GroupResource(), info.Verb)
	}
	byLabel, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	byField, err := fields.ParseSelector(r.URL.Query().Get("fieldSelector"))
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	items, err := e.list(info.Namespace)
	items = slices.DeleteFunc(items, func(o unstructured.Unstructured) bool {
		return info.Name != "" && o.GetName() != info.Name || !byLabel.Matches(labels.Set(o.GetLabels())) ||
			!byField.Matches(fields.Set{"metadata.name": o.GetName(), "metadata.namespace": o.GetNamespace()})
	})
	switch {
	case err != nil:
		return nil, apierrors.NewServiceUnavailable("the server is currently unable to handle the request")
	case info.Verb == "get" && len(items) == 0:
		return nil, apierrors.NewNotFound(e.GroupResource(), info.Name)
	case strings.Contains(r.Header.Get("Accept"), "as=Table"):
		return e.table(items, registry.From(r.Context())), nil
	case info.Verb == "get":
		return &items[0], nil
	}
	list := &unstructured.UnstructuredList{Items: items}
	list.SetGroupVersionKind(e.GroupVersion().WithKind(e.Kind + "List"))
	return list, nil
}

func (e extension) table(items []unstructured.Unstructured, backend *registry.Backend) *metav1.Table {
	table := &metav1.Table{
		TypeMeta: metav1.TypeMeta{APIVersion: metav1.SchemeGroupVersion.String(), Kind: "Table"},
		Rows:     []metav1.TableRow{},
		ColumnDefinitions: []metav1.TableColumnDefinition{
			{Name: "Name", Type: "string", Format: "name"},
			{Name: e.Column, Type: "string"},
			{Name: "Age", Type: "string"},
		},
	}
	for _, item := range items {
		cell, _, _ := unstructured.NestedString(item.Object, e.ColumnPath...)
		table.Rows = append(table.Rows, metav1.TableRow{
			Cells:  []any{item.GetName(), cell, registry.Age(item.GetCreationTimestamp().Time, backend.Now())},
			Object: runtime.RawExtension{Object: &item},
		})
	}
	return table
}
