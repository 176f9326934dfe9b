package loop

import "oplab/sim/internal/apiserver/registry"

// What a trace and a line of a log take, in bytes. Lines are not measured, since a cluster may have thousands.
const traceCost, usualLineCost = 1 << 10, 256

// Memory estimates the bytes that the cluster's objects take, and those of its records: watch history, traces and logs.
func (l *Loop) Memory() (objects, records int) {
	count, size := l.Size()
	records = l.HistoryBytes()
	for _, request := range l.traces.requests {
		records += traceCost + len(request.Sent) + len(request.Before)
	}
	for _, containers := range l.containers {
		for _, container := range containers {
			records += len(container.Current.Log) * usualLineCost
		}
	}
	return size + count*registry.ObjectOverhead, records
}
