package registry

import "runtime"

// growStack makes room for a write. Upstream runs each on a new goroutine, whose stack would
// otherwise be copied several times on the way down, each time with more frames in it.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}
