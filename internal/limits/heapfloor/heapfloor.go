// Package heapfloor makes the garbage collector run less often in a process that holds few clusters.
//
// Clusters are small, and the API server makes a few hundred kilobytes of garbage for each write, so such a process
// would otherwise collect all the time. Unlike a higher GOGC, a floor costs the same however many clusters there are.
// Only a main package or a test may use it, because a library must not tune its caller's process.
package heapfloor

import "sync"

const size = 48 << 20

// floor counts as live heap. Nothing reads or writes it, and it holds no pointers to scan.
var floor []byte //nolint:unused // It only has to be reachable.

var once sync.Once

// Reserve adds 48 MiB to the live heap that the garbage collector sees. Later calls do nothing.
func Reserve() { once.Do(func() { floor = make([]byte, size) }) }
