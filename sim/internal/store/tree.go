package store

import (
	"bytes"
	"cmp"
	"strings"

	iradix "github.com/hashicorp/go-immutable-radix/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
)

// Tree is every object at one revision. It never changes: a write makes a new Tree
// that shares all but a few nodes with the old one.
type Tree struct {
	// Revision counts the writes so far, as etcd's does.
	Revision int64

	byKey   *iradix.Tree[*object.Object]
	byOwner *iradix.Tree[*object.Object]
	bytes   int

	summaries summaries
}

const root = "/registry/"

// Prefix returns the start of every key of a resource.
func Prefix(resource schema.GroupResource) string {
	return strings.TrimSuffix(Key(resource, "", ""), "/")
}

// Key returns where an object is stored.
func Key(resource schema.GroupResource, namespace, name string) string {
	return string(appendKey(make([]byte, 0, usualKey), resource, namespace, name))
}

// usualKey is enough capacity for most keys, so that they are built on the stack.
const usualKey = 160

func appendKey(key []byte, resource schema.GroupResource, namespace, name string) []byte {
	key = append(key, root...)
	key = append(key, resource.Resource...)
	if resource.Group != "" {
		key = append(key, '.')
		key = append(key, resource.Group...)
	}
	if namespace != "" {
		key = append(key, '/')
		key = append(key, namespace...)
	}
	key = append(key, '/')
	return append(key, name...)
}

// KeyOf returns where o is stored.
func KeyOf(o *object.Object) string { return Key(o.Resource, o.Namespace, o.Name) }

// At returns the object under a key, or nil.
func (t Tree) At(key string) *object.Object {
	o, _ := t.byKey.Get([]byte(key))
	return o
}

// Under returns the objects whose keys start with prefix, in key order.
func (t Tree) Under(prefix string) []*object.Object { return collect(t.byKey, []byte(prefix)) }

// Get implements [object.Reader].
func (t Tree) Get(resource schema.GroupResource, namespace, name string) *object.Object {
	o, _ := t.byKey.Get(appendKey(make([]byte, 0, usualKey), resource, namespace, name))
	return o
}

// List implements [object.Reader].
func (t Tree) List(resource schema.GroupResource, namespace string) []*object.Object {
	return collect(t.byKey, appendKey(make([]byte, 0, usualKey), resource, namespace, ""))
}

// Dependents implements [object.Reader].
func (t Tree) Dependents(owner types.UID) []*object.Object {
	return collect(t.byOwner, []byte(owner+root))
}

// Without returns the objects that another tree does not share, in key order.
func (t Tree) Without(other Tree) (own []*object.Object) {
	theirs := other.byKey.Root().Iterator()
	theirKey, their, more := theirs.Next()
	t.byKey.Root().Walk(func(key []byte, o *object.Object) bool {
		for more && their != o && bytes.Compare(theirKey, key) < 0 {
			theirKey, their, more = theirs.Next()
		}
		if their != o {
			own = append(own, o)
		}
		return false
	})
	return own
}

// Size returns the number of objects and the bytes of their JSON.
func (t Tree) Size() (objects, jsonBytes int) { return t.byKey.Len(), t.bytes }

func collect(tree *iradix.Tree[*object.Object], prefix []byte) []*object.Object {
	var found []*object.Object
	tree.Root().WalkPrefix(prefix, func(_ []byte, o *object.Object) bool {
		found = append(found, o)
		return false
	})
	return found
}

// replace returns a tree that has next in place of old. One of the two may be nil.
func (t Tree) replace(old, next *object.Object) Tree {
	t.summaries.invalidate(cmp.Or(old, next).Resource.Group)
	if old != nil {
		key := KeyOf(old)
		if next == nil {
			t.byKey, _, _ = t.byKey.Delete([]byte(key))
		}
		for _, owner := range old.Owners {
			t.byOwner, _, _ = t.byOwner.Delete([]byte(string(owner.UID) + key))
		}
		t.bytes -= len(old.JSON)
	}
	if next != nil {
		key := KeyOf(next)
		t.byKey, _, _ = t.byKey.Insert([]byte(key), next)
		for _, owner := range next.Owners {
			t.byOwner, _, _ = t.byOwner.Insert([]byte(string(owner.UID)+key), next)
		}
		t.bytes += len(next.JSON)
	}
	return t
}
