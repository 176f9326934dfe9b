package registry

import "runtime"

// growStack grows the goroutine's stack in one step. Upstream runs each write on a new goroutine with a small stack.
// Without this, Go would copy that stack several times as the calls get deeper, each time with more frames in it.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}
