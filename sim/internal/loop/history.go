package loop

import (
	"oplab/internal/cluster/object"
	"oplab/sim/internal/store"
)

// What a fork keeps alive besides its objects' JSON, in bytes: for itself, for each object, for each entry of its maps, and for each line of a log.
const forkCost, objectCost, mapCost, lineCost = 2 << 10, 3 << 10, 320, 64

// Compact implements [observe.Control].
func (l *Loop) Compact() {
	l.Store.Compact()
	l.traces.requests, l.known = nil, nil
}

// Unshared estimates the bytes of memory that this state holds and a later one of the same cluster does not share.
func (l *Loop) Unshared(later *Loop) int {
	size := forkCost + mapCost*(len(l.journal.dials)+len(l.containers)+len(l.queue.due)+len(l.queue.timers)+len(l.queue.runs)+len(l.queue.deeds))
	for _, o := range l.Without(later.Tree) {
		size += len(o.JSON) + objectCost
	}
	for pod, containers := range l.containers {
		for i, container := range containers {
			now := later.containers[pod]
			if log := container.Current.Log; len(log) > 0 && (i >= len(now) || len(now[i].Current.Log) == 0 || &now[i].Current.Log[0] != &log[0]) {
				size += len(log) * lineCost
			}
		}
	}
	return size
}

// Anonymize implements [observe.Control].
func (l *Loop) Anonymize(tokenSecret string) {
	l.ClearJournal()
	l.Pause(nil)
	l.TokenSecret, l.lastDeed, l.queue.deeds = tokenSecret, nil, map[item]*object.Command{}
	objects, theirs := l.Under(""), &object.Command{By: object.Sharer, At: l.Now()}
	for i, o := range objects {
		if o.Origin != nil && o.Origin.Command != nil {
			origin := *o.Origin
			if origin.Controller == "" {
				origin.Source = new(origin.Recorded()) // It may be known only from the deed.
			}
			origin.Command = theirs
			objects[i] = o.From(&origin)
		}
	}
	l.Store = store.Holding(objects, l.Revision)
	l.attach()
}
