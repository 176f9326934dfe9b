package registry

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/storage"

	"oplab/sim/internal/store"
)

// Watch reads the store now, under the cluster's lock, and streams later, without it.
func (m *memory) Watch(ctx context.Context, key string, opts storage.ListOptions) (watch.Interface, error) {
	backend, selected := From(ctx), m.selecting(key, opts)
	backlog, err := selected.backlog(backend)
	if apierrors.IsResourceExpired(err) {
		// Kubernetes accepts such a watch, and reports the error as its only event.
		events := make(chan watch.Event, 1)
		events <- errorEvent(err)
		close(events)
		return watch.NewProxyWatcher(events), nil
	}
	if err != nil {
		return nil, err
	}
	if wants := opts.SendInitialEvents; wants != nil && *wants && opts.Predicate.AllowWatchBookmarks {
		backlog = append(backlog, store.Change{Revision: backend.Revision})
	}

	events := make(chan watch.Event)
	watcher := watch.NewProxyWatcher(events)
	go selected.stream(backlog, backend.Watch(selected.covers), events, watcher.StopChan())
	return watcher, nil
}

// backlog returns what a new watch is owed: every object, or the writes since its revision.
func (s selection) backlog(backend *Backend) ([]store.Change, error) {
	revision, err := versioner.ParseResourceVersion(s.opts.ResourceVersion)
	if err != nil {
		return nil, err
	}
	initial := revision == 0
	if s.opts.SendInitialEvents != nil {
		initial = *s.opts.SendInitialEvents
	}
	var backlog []store.Change
	switch {
	case initial:
		for _, stored := range s.candidates(backend.Tree) {
			backlog = append(backlog, store.Change{Revision: stored.Revision, New: stored})
		}
	case revision > 0:
		changes, err := backend.Since(int64(revision))
		if err != nil {
			return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", revision, backend.Oldest()))
		}
		for _, change := range changes {
			if s.covers(store.KeyOf(change.Object())) {
				backlog = append(backlog, change)
			}
		}
	}
	return backlog, nil
}

func (s selection) stream(backlog []store.Change, live *store.Watch, events chan<- watch.Event, stop <-chan struct{}) {
	defer close(events)
	defer live.Stop()
	for {
		var change store.Change
		if len(backlog) > 0 {
			change, backlog = backlog[0], backlog[1:]
		} else {
			var open bool
			select {
			case change, open = <-live.Changes():
			case <-stop:
			}
			if !open {
				return
			}
		}
		event, err := s.event(change)
		if err != nil {
			event = errorEvent(err)
		}
		if event.Type == "" {
			continue
		}
		select {
		case events <- event:
		case <-stop:
			return
		}
	}
}

// event describes a change as this watcher sees it: an object that stops matching is deleted.
// A change with no object marks the end of the initial events.
func (s selection) event(change store.Change) (watch.Event, error) {
	if change.Object() == nil {
		bookmark := s.newItem()
		if err := versioner.UpdateObject(bookmark, uint64(change.Revision)); err != nil {
			return watch.Event{}, err
		}
		return watch.Event{Type: watch.Bookmark, Object: bookmark}, storage.AnnotateInitialEventsEndBookmark(bookmark)
	}
	before, err := s.match(change.Old)
	if err != nil {
		return watch.Event{}, err
	}
	after, err := s.match(change.New)
	switch {
	case after != nil && before != nil:
		return watch.Event{Type: watch.Modified, Object: after}, nil
	case after != nil:
		return watch.Event{Type: watch.Added, Object: after}, nil
	case before != nil && err == nil:
		return watch.Event{Type: watch.Deleted, Object: before}, versioner.UpdateObject(before, uint64(change.Revision))
	}
	return watch.Event{}, err
}

func errorEvent(err error) watch.Event {
	status, ok := err.(apierrors.APIStatus)
	if !ok {
		status = apierrors.NewInternalError(err)
	}
	return watch.Event{Type: watch.Error, Object: new(status.Status())}
}
