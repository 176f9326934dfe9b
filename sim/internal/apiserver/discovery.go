package apiserver

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"oplab/sim/internal/apiserver/openapi"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/store"
)

// serveDocument answers the paths that name no resource.
func serveDocument(cluster *registry.Backend, w http.ResponseWriter, r *http.Request) {
	path := strings.Trim(r.URL.Path, "/")
	var document any
	var err error
	switch {
	case path == "version":
		document = Version()
	case path == "healthz" || path == "livez" || path == "readyz":
		_, _ = io.WriteString(w, "ok")
		return
	case strings.HasPrefix(path, "openapi/"):
		var found bool
		if found, err = openapi.Serve(cluster, Resources(cluster), w, r); found && err == nil {
			return
		}
		err = cmp.Or(err, error(errNoSuchPath))
	case (path == "api" || path == "apis") && strings.Contains(r.Header.Get("Accept"), discovery.AcceptV2):
		w.Header().Set("Content-Type", discovery.AcceptV2)
		_, _ = w.Write(aggregatedAt(cluster, path))
		return
	default:
		document, err = listing(discoverable(cluster), path)
	}
	if err != nil {
		fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(document) // An error means that the client has gone.
}

// documents caches the aggregated discovery documents by path, because every kubectl command asks for them.
type documents map[string][]byte

func aggregatedAt(cluster *registry.Backend, path string) []byte {
	if len(extensions(cluster)) > 0 {
		return documentOf(discoverable(cluster), path)
	}
	cached := store.Summarize(cluster.Tree, store.Definitions, func(store.Tree) documents {
		resources := discoverable(cluster)
		return documents{"api": documentOf(resources, "api"), "apis": documentOf(resources, "apis")}
	})
	return (*cached)[path]
}

func documentOf(resources []*registry.Resource, path string) []byte {
	data, _ := json.Marshal(apidiscoveryv2.APIGroupDiscoveryList{ // Every API type has a JSON form.
		TypeMeta: metav1.TypeMeta{APIVersion: "apidiscovery.k8s.io/v2", Kind: "APIGroupDiscoveryList"},
		Items:    groups(resources, path == "api"),
	})
	return append(data, '\n')
}

// groups returns the discovery entries of the core group, or of all other groups.
// Each group lists its preferred version first.
func groups(resources []*registry.Resource, core bool) []apidiscoveryv2.APIGroupDiscovery {
	var found []apidiscoveryv2.APIGroupDiscovery
	for _, r := range resources {
		if (r.Group == "") != core {
			continue
		}
		group := findOrAdd(&found, func(g apidiscoveryv2.APIGroupDiscovery) bool { return g.Name == r.Group })
		group.Name = r.Group
		served := findOrAdd(&group.Versions, func(v apidiscoveryv2.APIVersionDiscovery) bool {
			return v.Version == r.Version
		})
		served.Version = r.Version
		if r.Stale {
			served.Freshness = apidiscoveryv2.DiscoveryFreshnessStale
			continue
		}
		served.Freshness = apidiscoveryv2.DiscoveryFreshnessCurrent
		served.Resources = append(served.Resources, aggregated(r))
	}
	for _, group := range found {
		slices.SortFunc(group.Versions, func(a, b apidiscoveryv2.APIVersionDiscovery) int {
			return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
		})
	}
	return found
}

func findOrAdd[E any](list *[]E, is func(E) bool) *E {
	i := slices.IndexFunc(*list, is)
	if i < 0 {
		i = len(*list)
		*list = append(*list, *new(E))
	}
	return &(*list)[i]
}

func aggregated(r *registry.Resource) apidiscoveryv2.APIResourceDiscovery {
	entry := apidiscoveryv2.APIResourceDiscovery{
		Resource:         r.Resource,
		ResponseKind:     new(metav1.GroupVersionKind(r.GroupVersionKind())),
		Scope:            apidiscoveryv2.ScopeCluster,
		SingularResource: r.Singular,
		Verbs:            r.Verbs,
		ShortNames:       r.ShortNames,
		Categories:       r.Categories,
	}
	if r.Namespaced {
		entry.Scope = apidiscoveryv2.ScopeNamespace
	}
	for _, sub := range r.Subresources {
		entry.Subresources = append(entry.Subresources, apidiscoveryv2.APISubresourceDiscovery{
			Subresource: sub.Name, ResponseKind: new(metav1.GroupVersionKind(sub.Kind)), Verbs: sub.Verbs,
		})
	}
	return entry
}

// listing returns the older form of discovery, which has a document for each group and version.
func listing(resources []*registry.Resource, path string) (any, error) {
	if path == "api" {
		return metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}}, nil
	}
	named := apidiscoveryv2.APIGroupDiscoveryList{Items: groups(resources, false)}
	for _, group := range named.Items {
		for i := range group.Versions {
			group.Versions[i].Freshness = apidiscoveryv2.DiscoveryFreshnessCurrent // Stale versions are listed too.
		}
	}
	all, _, _ := discovery.SplitGroupsAndResources(named)
	if path == "apis" {
		all.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroupList"}
		return all, nil
	}
	for _, group := range all.Groups {
		if path == "apis/"+group.Name {
			group.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "APIGroup"}
			return group, nil
		}
	}
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}}
	for _, r := range resources {
		if path == registry.Root(r.GroupVersion()) {
			list.GroupVersion = r.GroupVersion().String()
			list.APIResources = append(list.APIResources, listed(r)...)
		}
	}
	if list.GroupVersion == "" {
		return nil, errNoSuchPath
	}
	return list, nil
}

func listed(r *registry.Resource) []metav1.APIResource {
	entries := []metav1.APIResource{{
		Name: r.Resource, SingularName: r.Singular, Namespaced: r.Namespaced, Kind: r.Kind,
		Verbs: r.Verbs, ShortNames: r.ShortNames, Categories: r.Categories,
	}}
	for _, sub := range r.Subresources {
		entry := metav1.APIResource{
			Name:       r.Resource + "/" + sub.Name,
			Namespaced: r.Namespaced,
			Kind:       sub.Kind.Kind,
			Verbs:      sub.Verbs,
		}
		if sub.Kind.GroupVersion() != r.GroupVersion() {
			entry.Group = sub.Kind.Group
			entry.Version = sub.Kind.Version
		}
		entries = append(entries, entry)
	}
	return entries
}
