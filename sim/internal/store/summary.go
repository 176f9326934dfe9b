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

// The topics.
const (
	Definitions Topic = iota
	Roles
)

var topicGroups = [...]string{Definitions: apiextensionsv1.GroupName, Roles: rbacv1.GroupName}

// summaries holds, for each topic, a weak pointer for each type of summary. A write to a topic starts it afresh.
type summaries [len(topicGroups)]*sync.Map

func newSummaries() (s summaries) {
	for topic := range s {
		s[topic] = new(sync.Map)
	}
	return s
}

func (s *summaries) outdate(group string) {
	for topic := range s {
		if topicGroups[topic] == group {
			s[topic] = new(sync.Map)
		}
	}
}

// Summarize returns what work makes of a tree, in which it may read only one topic. Trees and forks share
// the result until that topic is written, so nothing may change it. It is held weakly, so an idle cluster keeps none.
func Summarize[T any](t Tree, topic Topic, work func(Tree) T) *T {
	known, key := t.summaries[topic], reflect.TypeFor[T]()
	if held, found := known.Load(key); found {
		if summary := held.(weak.Pointer[T]).Value(); summary != nil {
			return summary
		}
	}
	summary := new(work(t))
	known.Store(key, weak.Make(summary))
	return summary
}
