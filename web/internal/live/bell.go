package live

// Bell wakes a page. It holds one ring at most, so a page that falls behind is never waited for: it just sees the latest state.
type Bell chan struct{}

// NewBell returns one that has been rung, since a new page has everything to catch up with.
func NewBell() Bell {
	bell := make(Bell, 1)
	bell.Ring()
	return bell
}

// Ring never waits.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Clear forgets a ring that has not been heard, and reports whether there was one.
func (b Bell) Clear() (rung bool) {
	select {
	case <-b:
		return true
	default:
		return false
	}
}
