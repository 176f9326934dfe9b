package connect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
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

// Every command asks what the cluster serves, and most get an answer that this process has read before.
// A worker's lines may hold these at once, so they are bounded by their number and by the size of their documents.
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
	if c.mapper = c.newMapper(); size <= maxSharedBytes {
		catalogs.Add(key, c)
	}
	return c, nil
}

func (c *catalog) newMapper() meta.RESTMapper {
	var groups []*restmapper.APIGroupResources
	for _, group := range c.groups.Groups {
		byVersion := map[string][]metav1.APIResource{}
		for _, v := range group.Versions {
			byVersion[v.Version] = c.resources[schema.GroupVersion{Group: group.Name, Version: v.Version}].APIResources
		}
		groups = append(groups, &restmapper.APIGroupResources{Group: group, VersionedResources: byVersion})
	}
	return restmapper.NewDiscoveryRESTMapper(groups)
}

// finder is upstream's discovery client, but reads each answer once.
type finder struct {
	*discovery.DiscoveryClient

	mu     sync.Mutex
	latest *catalog
}

func (f *finder) GroupsAndMaybeResourcesWithContext(ctx context.Context) (
	*metav1.APIGroupList, map[schema.GroupVersion]*metav1.APIResourceList, map[schema.GroupVersion]error, error,
) {
	var documents [][]byte
	for _, path := range []string{"/api", "/apis"} {
		document, err := f.RESTClient().Get().AbsPath(path).SetHeader("Accept", discovery.AcceptV2+","+discovery.AcceptV1).Do(ctx).Raw()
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

// served is what one command knows of its cluster's kinds. It is a ResettableRESTMapper, which asks when it is first used.
type served struct {
	meta.RESTMapper
	finder *finder
	cache  discovery.CachedDiscoveryInterface
	warn   func(string)
}

func newServed(direct *discovery.DiscoveryClient, warn func(string)) *served {
	s := &served{finder: &finder{DiscoveryClient: direct}, warn: warn}
	s.cache = memory.NewMemCacheClient(s.finder)
	s.Reset()
	return s
}

// Reset is how Helm learns of a chart's CRDs.
func (s *served) Reset() {
	s.cache.Invalidate()
	lazy := meta.NewLazyRESTMapperLoader(func() (meta.RESTMapper, error) {
		if _, err := s.cache.ServerGroups(); err != nil {
			return nil, err
		}
		s.finder.mu.Lock()
		defer s.finder.mu.Unlock()
		return s.finder.latest.mapper, nil
	})
	s.RESTMapper = restmapper.NewShortcutExpander(lazy, s.cache, s.warn)
}
