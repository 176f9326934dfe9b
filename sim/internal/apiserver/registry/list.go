package registry

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/storage"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/store"
)

// selection is the keys and objects that a list or a watch asks for.
type selection struct {
	*memory
	key  string
	opts storage.ListOptions
}

func (m *memory) selecting(key string, opts storage.ListOptions) selection {
	if opts.Recursive {
		key += "/"
	}
	return selection{m, key, opts}
}

func (s selection) covers(key string) bool {
	return key == s.key || s.opts.Recursive && strings.HasPrefix(key, s.key)
}

func (s selection) candidates(tree store.Tree) []*object.Object {
	if s.opts.Recursive {
		return tree.Under(s.key)
	}
	if o := tree.At(s.key); o != nil {
		return []*object.Object{o}
	}
	return nil
}

// match returns the decoded object, or nil if the selectors leave it out.
func (s selection) match(stored *object.Object) (runtime.Object, error) {
	// A conversion webhook may change the labels, or fail, so upstream calls it even for an object that is left out.
	if stored == nil || !s.callsPods && !s.opts.Predicate.Label.Matches(labels.Set(stored.Labels)) {
		return nil, nil
	}
	item := s.newItem()
	if err := s.decode(stored, item); err != nil {
		return nil, err
	}
	if matches, err := s.opts.Predicate.Matches(item); !matches {
		return nil, err
	}
	return item, nil
}

func (m *memory) GetList(ctx context.Context, key string, opts storage.ListOptions, list runtime.Object) error {
	backend := From(ctx)
	selected := m.selecting(key, opts)
	revision, from, err := storage.ValidateListOptions(selected.key, versioner, opts)
	if err != nil {
		return err
	}
	if err := backend.checkReached(opts.ResourceVersion); err != nil {
		return err
	}
	tree := backend.Tree
	if revision > 0 {
		if tree, err = backend.AsOf(revision); err != nil {
			return apierrors.NewResourceExpired("The resourceVersion for the provided list is too old.")
		}
	}

	var items []runtime.Object
	var lastKey string
	var total int64
	more := false
	for _, stored := range selected.candidates(tree) {
		key := store.KeyOf(stored)
		if key < from {
			continue
		}
		total++
		if limit := opts.Predicate.Limit; limit > 0 && int64(len(items)) == limit {
			more = true
			continue
		}
		item, err := selected.match(stored)
		if err != nil {
			return err
		}
		if item != nil {
			items = append(items, item)
		}
		lastKey = key
	}
	if err := meta.SetList(list, items); err != nil {
		return err
	}
	token, remaining, err := storage.PrepareContinueToken(lastKey, selected.key, tree.Revision, total, more, opts)
	if err != nil {
		return err
	}
	return versioner.UpdateList(list, uint64(tree.Revision), token, remaining)
}

// checkReached refuses a resource version that the cluster has not reached yet, such as one from another cluster.
func (b *Backend) checkReached(version string) error {
	switch revision, err := versioner.ParseResourceVersion(version); {
	case err != nil:
		return apierrors.NewBadRequest(fmt.Sprintf("invalid resource version: %v", err))
	case revision > uint64(b.Revision):
		return storage.NewTooLargeResourceVersionError(revision, uint64(b.Revision), 1)
	}
	return nil
}
