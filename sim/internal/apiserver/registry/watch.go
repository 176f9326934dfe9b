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

// As in upstream, a watch that allows bookmarks gets one at this interval, and a last one shortly before it times out.
const (
	bookmarkEvery = time.Minute
	lastBookmark  = 2 * time.Second
)

// Watch queues each change for the client. A change is decoded and matched only when the client reads it.
func (m *memory) Watch(ctx context.Context, key string, opts storage.ListOptions) (watch.Interface, error) {
	request := scopeFrom(ctx)
	if err := m.checkConvertible(request); err != nil {
		return nil, err
	}
	selected := m.selecting(key, opts)
	backlog, err := selected.backlog(request.backend)
	if err != nil && !apierrors.IsResourceExpired(err) {
		return nil, err
	}
	w := &watcher{selection: selected, scope: request, body: request.response.Begin()}
	if err != nil { // Kubernetes accepts a watch that is too old, and reports the error as its only event.
		w.enqueue(0, func() (watch.Event, error) { return watch.Event{}, err })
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
	w.followClock()
	return request.response.Watcher(), nil
}

// checkConvertible refuses a watch unless the conversion webhook converts every object of the resource.
// Upstream serves watches from a cache, which it cannot fill until then.
func (m *memory) checkConvertible(request *scope) error {
	if !m.callsPods {
		return nil
	}
	for _, stored := range request.backend.List(m.resource, "") {
		if err := m.decode(stored, m.newItem()); err != nil {
			const format = "storage is (re)initializing: failed to list %v: %v"
			// Upstream also asks the client to retry, which would make kubectl wait by the wall clock.
			return apierrors.NewTooManyRequests(fmt.Sprintf(format, request.endpoint.Scope.Kind, err), 0)
		}
	}
	return nil
}

// watcher is one open watch.
type watcher struct {
	selection
	*scope
	body *stream.Stream
}

// enqueue adds an event to the stream. If describe returns an event with no type, nothing is sent.
func (w *watcher) enqueue(size int, describe func() (watch.Event, error)) {
	w.body.Enqueue(size, func() []byte {
		switch event, err := describe(); {
		case err != nil:
			return w.response.Encode(errorEvent(err))
		case event.Type != "":
			return w.response.Encode(event)
		}
		return nil
	})
}

// offer queues a change if it is under the watched key. It reports whether the watch is still open.
func (w *watcher) offer(change store.Change) bool {
	if changed := change.Object(); w.covers(store.KeyOf(changed)) {
		describe := func() (watch.Event, error) { return w.event(change) }
		if w.callsPods {
			event, err := describe() // The client reads without the cluster's lock, so the webhook must be called now.
			describe = func() (watch.Event, error) { return event, err }
			if err != nil {
				defer w.body.End()
			}
		}
		w.enqueue(len(changed.JSON), describe)
	}
	return w.body.Open()
}

// bookmark sends the current revision, if the client allows bookmarks. If mark is not nil, it changes the bookmark.
func (w *watcher) bookmark(mark func(runtime.Object) error) {
	if !w.opts.Predicate.AllowWatchBookmarks {
		return
	}
	revision := uint64(w.backend.Revision)
	w.enqueue(1, func() (watch.Event, error) {
		obj := w.newItem()
		err := versioner.UpdateObject(obj, revision)
		if err == nil && mark != nil {
			err = mark(obj)
		}
		return watch.Event{Type: watch.Bookmark, Object: obj}, err
	})
}

// followClock sends bookmarks and ends the watch, both by the cluster's clock.
func (w *watcher) followClock() {
	began := w.backend.Now()
	var marked time.Duration // This is the watch's age at its latest bookmark.
	w.backend.Follow(func() bool {
		age := w.backend.Now().Sub(began)
		closing := w.timeout - lastBookmark
		if age >= marked+bookmarkEvery || marked < closing && age >= closing {
			w.bookmark(nil)
			marked = age
		}
		if w.timeout > 0 && age >= w.timeout {
			w.body.End()
		}
		return w.body.Open()
	})
}

// backlog returns what a new watch must send first: either every object, or the writes since the watch's revision.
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
			message := fmt.Sprintf("too old resource version: %d (%d)", revision, backend.Oldest())
			return nil, apierrors.NewResourceExpired(message)
		}
	}
	return backlog, nil
}

// event returns the watch event for a change. An object that stops matching the selectors is reported as deleted.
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
