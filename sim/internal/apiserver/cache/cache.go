// Package cache shares values that are costly to build between the clusters of a process, within a budget in bytes.
package cache

import (
	"sync"

	"k8s.io/utils/lru"
)

// Cache drops the values that were used least recently. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu           sync.Mutex
	entries      *lru.Cache
	budget, used int
}

type entry[V any] struct {
	size  int
	value func() (V, error)
}

// New returns a cache whose values take at most budget bytes together.
func New[K comparable, V any](budget int) *Cache[K, V] {
	c := &Cache[K, V]{budget: budget}
	const anyNumber = 0
	c.entries = lru.NewWithEvictionFunc(anyNumber, func(_ lru.Key, dropped any) { c.used -= dropped.(entry[V]).size })
	return c
}

// Get returns the value for a key. If the cache lacks it, Get builds it once for all concurrent callers, and holds
// no lock while it does. The argument size estimates the value's bytes.
// A value that is larger than the whole budget is built on each call.
func (c *Cache[K, V]) Get(key K, size int, build func() (V, error)) (V, error) {
	if size > c.budget {
		return build()
	}
	return c.entry(key, size, build).value()
}

func (c *Cache[K, V]) entry(key K, size int, build func() (V, error)) entry[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, found := c.entries.Get(key); found {
		return kept.(entry[V])
	}
	for c.used+size > c.budget {
		c.entries.RemoveOldest()
	}
	added := entry[V]{size, sync.OnceValues(build)}
	c.entries.Add(key, added)
	c.used += size
	return added
}
