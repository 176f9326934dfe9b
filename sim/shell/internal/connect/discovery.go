package connect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"
	"k8s.io/utils/lru"
)

// Every command runs API discovery, and most get an answer that this process has parsed before, so catalogs caches
// the parsed answers. All of a worker's lines share the cache, so it limits the number and the size of its entries.
const maxCatalogs, maxSharedBytes = 32, 256 << 10

var catalogs = lru.New(maxCatalogs)

// catalog is one answer of aggregated discovery. Commands share it, so nothing may change it.
type catalog struct {
	groups    metav1.APIGroupList
	resources map[schema.GroupVersion]*metav1.APIResourceList
	mapper    meta.RESTMapper
}

func catalogOf(documents ...[]byte) (*catalog, error) {
	digest, size := sha256.New(), 0
	for _, document := range documents {
		n, _ := digest.Write(document)
		size += n
	}
	key := string(digest.Sum(nil))
	if known, found := catalogs.Get(key); found {
		return known.(*catalog), nil
	}
	c := &catalog{resources: map[schema.GroupVersion]*metav1.APIResourceList{}}
	for _, document := range documents {
		var list apidiscoveryv2.APIGroupDiscoveryList
		if err := json.Unmarshal(document, &list); err != nil {
			return nil, err
		}
		groups, resources, _ := discovery.SplitGroupsAndResources(list) // The server lists no stale version.
		c.groups.Groups = append(c.groups.Groups, groups.Groups...)
		maps.Copy(c.resources, resources)
	}
	c.mapper = c.newMapper()
	if size <= maxSharedBytes {
		catalogs.Add(key, c)
	}
	return c, nil
}

func (c *catalog) newMapper() meta.RESTMapper {
	var groups []*restmapper.APIGroupResources
	for _, group := range c.groups.Groups {
		byVersion := map[string][]metav1.APIResource{}
		for _, v := range group.Versions {
			groupVersion := schema.GroupVersion{Group: group.Name, Version: v.Version}
			byVersion[v.Version] = c.resources[groupVersion].APIResources
		}
		groups = append(groups, &restmapper.APIGroupResources{Group: group, VersionedResources: byVersion})
	}
	return restmapper.NewDiscoveryRESTMapper(groups)
}

// cachingDiscovery is upstream's discovery client, except that it parses each distinct answer only once.
type cachingDiscovery struct {
	*discovery.DiscoveryClient

	mu     sync.Mutex
	latest *catalog
}

func (f *cachingDiscovery) GroupsAndMaybeResourcesWithContext(ctx context.Context) (
	*metav1.APIGroupList, map[schema.GroupVersion]*metav1.APIResourceList, map[schema.GroupVersion]error, error,
) {
	var documents [][]byte
	for _, path := range []string{"/api", "/apis"} {
		accept := discovery.AcceptV2 + "," + discovery.AcceptV1
		document, err := f.RESTClient().Get().AbsPath(path).SetHeader("Accept", accept).Do(ctx).Raw()
		if err != nil {
			return nil, nil, nil, err
		}
		documents = append(documents, document)
	}
	c, err := catalogOf(documents...)
	if err != nil {
		return nil, nil, nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.latest = c
	return &c.groups, c.resources, nil, nil
}

// inGroupOrder lists resources in the order of their groups, as kubectl's cache on disk does. The cache in memory
// lists them in the order of a map. That order decides what kubectl get all prints first.
type inGroupOrder struct {
	discovery.CachedDiscoveryInterface
}

func (d inGroupOrder) ServerGroupsAndResources() ([]*metav1.APIGroup, []*metav1.APIResourceList, error) {
	groups, lists, err := d.CachedDiscoveryInterface.ServerGroupsAndResources()
	rank := map[string]int{}
	for _, group := range groups {
		for _, version := range group.Versions {
			rank[version.GroupVersion] = len(rank)
		}
	}
	slices.SortFunc(lists, func(a, b *metav1.APIResourceList) int {
		return rank[a.GroupVersion] - rank[b.GroupVersion]
	})
	return groups, lists, err
}

// served holds the kinds that the cluster serves, as one command knows them.
// It is a ResettableRESTMapper that runs discovery when it is first used.
type served struct {
	meta.RESTMapper
	cachingDiscovery *cachingDiscovery
	cache            discovery.CachedDiscoveryInterface
	warn             func(string)
}

func newServed(direct *discovery.DiscoveryClient, warn func(string)) *served {
	s := &served{cachingDiscovery: &cachingDiscovery{DiscoveryClient: direct}, warn: warn}
	s.cache = inGroupOrder{memory.NewMemCacheClient(s.cachingDiscovery)}
	s.Reset()
	return s
}

// Reset discards what discovery has found. Helm calls it after it has installed a chart's CRDs.
func (s *served) Reset() {
	s.cache.Invalidate()
	lazy := meta.NewLazyRESTMapperLoader(func() (meta.RESTMapper, error) {
		if _, err := s.cache.ServerGroups(); err != nil {
			return nil, err
		}
		s.cachingDiscovery.mu.Lock()
		defer s.cachingDiscovery.mu.Unlock()
		return s.cachingDiscovery.latest.mapper, nil
	})
	s.RESTMapper = restmapper.NewShortcutExpander(lazy, s.cache, s.warn)
}
