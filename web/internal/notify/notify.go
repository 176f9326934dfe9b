// Package notify tells a goroutine that something has changed, without ever waiting for it.
package notify

// Notifier holds at most one notification. A receiver that falls behind therefore delays nobody, and sees only the
// latest state when it catches up.
type Notifier chan struct{}

// New returns a notifier that already holds a notification, because a new receiver has not seen anything yet.
func New() Notifier {
	n := make(Notifier, 1)
	n.Notify()
	return n
}

// Notify never blocks.
func (n Notifier) Notify() {
	select {
	case n <- struct{}{}:
	default:
	}
}

// Clear discards a notification that has not been received, and reports whether there was one.
func (n Notifier) Clear() bool {
	select {
	case <-n:
		return true
	default:
		return false
	}
}
