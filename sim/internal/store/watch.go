package store

import "sync/atomic"

// watchBuffer is how far a watcher may fall behind before it is dropped.
const watchBuffer = 1024

// Watch delivers later writes. A writer never waits for it: Changes is closed when its
// reader falls too far behind, and the client lists again, as it would with etcd.
type Watch struct {
	changes chan Change
	wants   func(key string) bool
	stopped atomic.Bool
}

// Watch follows the keys that wants accepts.
func (s *Store) Watch(wants func(key string) bool) *Watch {
	w := &Watch{changes: make(chan Change, watchBuffer), wants: wants}
	s.watches = append(s.watches, w)
	return w
}

// Changes may be read without the cluster's lock.
func (w *Watch) Changes() <-chan Change { return w.changes }

// Stop may be called without the cluster's lock.
func (w *Watch) Stop() { w.stopped.Store(true) }

// offer reports whether the watch is still open.
func (w *Watch) offer(change Change) bool {
	if w.stopped.Load() {
		return false
	}
	if !w.wants(KeyOf(change.Object())) {
		return true
	}
	select {
	case w.changes <- change:
		return true
	default:
		close(w.changes)
		return false
	}
}
