package loop

import "oplab/sim/internal/apiserver/registry"

// These estimates are in bytes.
const (
	// traceCost is for a trace, without its bodies.
	traceCost = 1 << 10
	// usualLineCost is for a line of a log, with its text. Lines are not measured, because there may be thousands.
	usualLineCost = 256

	// A fork holds forkCost for itself, objectCost for each object of its own besides the JSON, and mapEntryCost for
	// each entry of its maps. It holds sharedLineCost for each line in its own copy of a log, whose text is shared.
	forkCost       = 2 << 10
	objectCost     = 3 << 10
	mapEntryCost   = 320
	sharedLineCost = 64
)

// Memory estimates the bytes that a cluster's objects take, and the bytes that its records take.
// The records are the watch history, the traces and the logs.
func Memory(l *Loop) (objects, records int) {
	records = l.HistoryBytes()
	for _, request := range l.traces.requests {
		records += traceCost + len(request.Sent) + len(request.Before)
	}
	for _, containers := range l.containers {
		for _, container := range containers {
			records += len(container.Current.Log)*usualLineCost + container.Sandbox.Size()
		}
	}
	count, size := l.Size()
	return size + count*registry.ObjectOverhead, records
}

// Unshared estimates the bytes that an earlier state of a cluster holds, and that a later state does not share.
func Unshared(earlier, later *Loop) int {
	q := &earlier.queue
	mapEntries := len(earlier.journal.dials) + len(earlier.containers) +
		len(q.due) + len(q.timers) + len(q.runs) + len(q.commands)
	size := forkCost + mapEntries*mapEntryCost
	for _, o := range earlier.Without(later.Tree) {
		size += len(o.JSON) + objectCost
	}
	for pod, containers := range earlier.containers {
		laterContainers := later.containers[pod]
		for i, container := range containers {
			if i >= len(laterContainers) || container.Sandbox != laterContainers[i].Sandbox {
				size += container.Sandbox.Size()
			}
			log := container.Current.Log
			if i >= len(laterContainers) || !sharesArray(log, laterContainers[i].Current.Log) {
				size += len(log) * sharedLineCost
			}
		}
	}
	return size
}

func sharesArray(a, b []registry.LogLine) bool { return len(a) > 0 && len(b) > 0 && &a[0] == &b[0] }
