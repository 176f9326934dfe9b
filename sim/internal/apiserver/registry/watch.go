package registry

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/storage"

	"oplab/sim/internal/apiserver/stream"
	"oplab/sim/internal/store"
)

// A watch that allows bookmarks gets one this often, and a last one this long before it times out, as upstream.
const (
	bookmarkEvery = time.Minute
	lastBookmark  = 2 * time.Second
)

// Watch notes each change that the client is owed. It is decoded and matched only when the client reads.
func (m *memory) Watch(ctx context.Context, key string, opts storage.ListOptions) (watch.Interface, error) {
	request, selected := scopeFrom(ctx), m.selecting(key, opts)
	backlog, err := selected.backlog(request.backend)
	if err != nil && !apierrors.IsResourceExpired(err) {
		return nil, err
	}
	w := &watcher{selection: selected, scope: request, body: request.response.Begin()}
	if err != nil { // Kubernetes accepts a watch that is too old, and reports the error as its only event.
		w.owe(0, func() (watch.Event, error) { return watch.Event{}, err })
		w.body.End()
		return request.response.Watcher(), nil
	}
	for _, change := range backlog {
		w.offer(change)
	}
	if wants := opts.SendInitialEvents; wants != nil && *wants {
		w.bookmark(storage.AnnotateInitialEventsEndBookmark)
	}
	request.backend.Watch(w.offer)
	w.keepTime()
	return request.response.Watcher(), nil
}

// watcher is one open watch.
type watcher struct {
	selection
	*scope
	body *stream.Stream
}

func (w *watcher) owe(size int, describe func() (watch.Event, error)) {
	w.body.Owe(size, func() []byte {
		switch event, err := describe(); {
		case err != nil:
			return w.response.Encode(errorEvent(err))
		case event.Type != "":
			return w.response.Encode(event)
		}
		return nil
	})
}

// offer reports whether the watch is still open.
func (w *watcher) offer(change store.Change) bool {
	if changed := change.Object(); w.covers(store.KeyOf(changed)) {
		w.owe(len(changed.JSON), func() (watch.Event, error) { return w.event(change) })
	}
	return w.body.Open()
}

// bookmark tells a client that wants to know how far it has got. Mark may be nil.
func (w *watcher) bookmark(mark func(runtime.Object) error) {
	if !w.opts.Predicate.AllowWatchBookmarks {
		return
	}
	revision := uint64(w.backend.Revision)
	w.owe(1, func() (watch.Event, error) {
		obj := w.newItem()
		err := versioner.UpdateObject(obj, revision)
		if err == nil && mark != nil {
			err = mark(obj)
		}
		return watch.Event{Type: watch.Bookmark, Object: obj}, err
	})
}

// keepTime sends bookmarks and ends the watch by the cluster's clock.
func (w *watcher) keepTime() {
	began := w.backend.Now()
	var marked time.Duration
	w.backend.Follow(func() bool {
		open, closing := w.backend.Now().Sub(began), w.timeout-lastBookmark
		if open >= marked+bookmarkEvery || marked < closing && open >= closing {
			w.bookmark(nil)
			marked = open
		}
		if w.timeout > 0 && open >= w.timeout {
			w.body.End()
		}
		return w.body.Open()
	})
}

// backlog returns what a new watch is owed: every object, or the writes since its revision.
func (s selection) backlog(backend *Backend) ([]store.Change, error) {
	revision, err := versioner.ParseResourceVersion(s.opts.ResourceVersion)
	if err := cmp.Or(backend.checkReached(s.opts.ResourceVersion), err); err != nil {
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
		if backlog, err = backend.Since(int64(revision)); err != nil {
			return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", revision, backend.Oldest()))
		}
	}
	return backlog, nil
}

// event describes a change as this watcher sees it: an object that stops matching is deleted.
func (s selection) event(change store.Change) (watch.Event, error) {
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
