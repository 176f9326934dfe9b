package store

import (
	"reflect"
	"sync"
	"weak"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Topic is an API group whose objects are read on every request, and seldom written.
type Topic int

// These are the topics.
const (
	Definitions Topic = iota
	Roles
)

var topicGroups = [...]string{Definitions: apiextensionsv1.GroupName, Roles: rbacv1.GroupName}

// summaries has one cache for each topic. A cache maps the type of a summary to a weak pointer to that summary.
type summaries [len(topicGroups)]*sync.Map

func newSummaries() (s summaries) {
	for topic := range s {
		s[topic] = new(sync.Map)
	}
	return s
}

// invalidate replaces the cache of an API group's topic with an empty cache. Older trees keep the old cache.
func (s *summaries) invalidate(group string) {
	for topic := range s {
		if topicGroups[topic] == group {
			s[topic] = new(sync.Map)
		}
	}
}

// Summarize returns the result of compute, which may read only the objects of one topic. Trees and forks share the
// result until that topic is written, so it must not be changed. The cache is weak, so an idle cluster keeps no result.
func Summarize[T any](t Tree, topic Topic, compute func(Tree) T) *T {
	known, key := t.summaries[topic], reflect.TypeFor[T]()
	if held, found := known.Load(key); found {
		if summary := held.(weak.Pointer[T]).Value(); summary != nil {
			return summary
		}
	}
	summary := new(compute(t))
	known.Store(key, weak.Make(summary))
	return summary
}
