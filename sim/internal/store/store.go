// Package store takes the place of etcd. It holds immutable objects under keys, and has a revision that counts writes,
// a short history, and watches. A fork of a store shares its objects with the original.
//
// A [Store] is not safe for concurrent use, so its cluster's lock guards it. A [Tree] is safe for concurrent use.
package store

import (
	"errors"
	"slices"

	iradix "github.com/hashicorp/go-immutable-radix/v2"

	"oplab/internal/cluster/object"
)

// HistoryLength is how many writes back a watch or a paged list can start.
const HistoryLength = 128

// maxHistoryBytes shortens the history when the objects that its writes have replaced are large.
const maxHistoryBytes = 4 << 20

// ErrCompacted means that a revision is older than the history.
var ErrCompacted = errors.New("the revision has been compacted")

// Change is one write. Old is nil for a creation, and New for a deletion.
type Change struct {
	Revision int64
	Old, New *object.Object
}

// Object returns the new object, or the old object for a deletion.
func (c Change) Object() *object.Object {
	if c.New != nil {
		return c.New
	}
	return c.Old
}

// Store is the current [Tree] and the writes that led to it.
type Store struct {
	Tree
	// OnChange, if set, is called after each write.
	OnChange func(Change)

	history []Change
	// historyBytes counts the JSON of the replaced objects in history.
	historyBytes int
	watches      []func(Change) bool
}

// New returns an empty store.
func New() *Store {
	empty := iradix.New[*object.Object]()
	return &Store{Tree: Tree{Revision: 1, byKey: empty, byOwner: empty, summaries: newSummaries()}}
}

// FromObjects returns a store at a revision, with no history.
func FromObjects(objects []*object.Object, revision int64) *Store {
	s := New()
	for _, o := range objects {
		s.Tree = s.replace(nil, o)
	}
	s.Revision = revision
	return s
}

// Fork returns an independent store with the same objects and history, and no watches.
func (s *Store) Fork() *Store {
	return &Store{Tree: s.Tree, history: slices.Clone(s.history), historyBytes: s.historyBytes}
}

// Compact discards the history.
func (s *Store) Compact() { s.history, s.historyBytes = nil, 0 }

// HistoryBytes returns the size of the JSON that only the history holds.
func (s *Store) HistoryBytes() int { return s.historyBytes }

// Put creates or replaces an object, whose Revision must be the store's plus one.
func (s *Store) Put(o *object.Object) { s.commit(s.At(KeyOf(o)), o) }

// Delete removes a stored object.
func (s *Store) Delete(o *object.Object) { s.commit(o, nil) }

func (s *Store) commit(old, next *object.Object) {
	s.Tree = s.replace(old, next)
	s.Revision++
	change := Change{Revision: s.Revision, Old: old, New: next}
	s.remember(change)
	s.watches = slices.DeleteFunc(s.watches, func(offer func(Change) bool) bool { return !offer(change) })
	if s.OnChange != nil {
		s.OnChange(change)
	}
}

func (s *Store) remember(change Change) {
	for len(s.history) == HistoryLength || s.historyBytes > maxHistoryBytes {
		s.historyBytes -= s.history[0].replacedBytes()
		s.history = slices.Delete(s.history, 0, 1)
	}
	s.history = append(s.history, change)
	s.historyBytes += change.replacedBytes()
}

func (c Change) replacedBytes() int {
	if c.Old == nil {
		return 0
	}
	return len(c.Old.JSON)
}

// Watch calls offer with each later write, until offer returns false.
func (s *Store) Watch(offer func(Change) bool) { s.watches = append(s.watches, offer) }

// Oldest returns the earliest revision that [Store.Since] and [Store.AsOf] accept.
func (s *Store) Oldest() int64 { return s.Revision - int64(len(s.history)) }

// Since returns the writes after a revision. The result is valid until the next write.
func (s *Store) Since(revision int64) ([]Change, error) {
	if revision < s.Oldest() {
		return nil, ErrCompacted
	}
	return s.history[min(revision, s.Revision)-s.Oldest():], nil
}

// AsOf returns the objects as they were at a revision.
func (s *Store) AsOf(revision int64) (Tree, error) {
	later, err := s.Since(revision)
	tree := s.Tree
	for _, change := range slices.Backward(later) {
		tree = tree.replace(change.New, change.Old)
		tree.Revision--
	}
	return tree, err
}
