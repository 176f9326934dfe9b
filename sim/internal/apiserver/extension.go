package apiserver

import (
	"cmp"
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

	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

// extension is a read-only resource that a pod serves through an APIService. Its objects are not stored.
type extension struct {
	*registry.Extension
	list registry.Lister
}

// discoverable returns the resources that discovery lists.
func discoverable(backend *registry.Backend) []*registry.Resource {
	builtIn := slices.Clone(kinds.All().Resources)
	added := Resources(backend)[len(builtIn):]
	priorities := map[string]int32{}
	for _, r := range added {
		priorities[r.Group] = CustomGroupPriority
	}
	for _, remote := range extensions(backend) {
		entry := &registry.Resource{GroupVersionResource: remote.Version.WithResource(""), Stale: true}
		if served, err := remote.connect(backend); err == nil {
			entry = &served.Resource
		}
		replaced := func(r *registry.Resource) bool { return r.GroupVersion() == remote.Version }
		builtIn = slices.DeleteFunc(builtIn, replaced)
		added = append(slices.DeleteFunc(added, replaced), entry)
		priorities[entry.Group] = max(priorities[entry.Group], remote.priority)
	}
	// The order of the groups decides which of them an ambiguous kind means.
	slices.SortStableFunc(added, func(a, b *registry.Resource) int {
		return cmp.Or(cmp.Compare(priorities[b.Group], priorities[a.Group]), strings.Compare(a.Group, b.Group))
	})
	return append(builtIn, added...)
}

// remoteHandler returns the handler for a resource whose version is handed over to a Service.
func remoteHandler(backend *registry.Backend, remote *Remote, resource string) (http.Handler, error) {
	served, err := remote.connect(backend)
	if err != nil {
		return nil, serviceUnavailable(err)
	}
	if served.Resource.Resource != resource {
		return nil, errNoSuchPath
	}
	return served, nil
}

// checkDocument returns an error if a path is that of the discovery document of a version that no pod serves now.
func checkDocument(backend *registry.Backend, path string) error {
	for _, api := range UnavailableAPIs(backend) {
		if strings.Trim(path, "/") == registry.Root(api.Version) {
			return serviceUnavailable(api.Cause)
		}
	}
	return nil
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
		return nil, serviceUnavailable(err)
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
