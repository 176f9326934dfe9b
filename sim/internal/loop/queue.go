package loop

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"oplab/internal/cluster/object"
)

const (
	// The delay after a failed reconcile doubles between these bounds, as in client-go.
	firstRetry = 5 * time.Millisecond
	lastRetry  = 1000 * time.Second
	// maxRunsAtOnce is how often one key may run while the clock stands still. After that it
	// waits for hotDelay, so a controller that never settles cannot hold its cluster.
	maxRunsAtOnce = 50
	hotDelay      = time.Second
	// A script costs more, and is more likely to be wrong, so it gets fewer runs and a longer wait.
	maxScriptedRuns = 20
	restlessDelay   = 10 * time.Second
	// shrinkAfter is how many items, at the least, run between two shrinkings.
	shrinkAfter = 16
)

// item is one key for one running controller.
type item struct {
	Worker workerID `json:"Worker"`
	Key    Key      `json:"Key"`
}

func (a item) compare(b item) int {
	return cmp.Or(
		cmp.Compare(a.Worker.Controller, b.Worker.Controller), cmp.Compare(a.Worker.Pod, b.Worker.Pod),
		cmp.Compare(a.Key.Namespace, b.Key.Namespace), cmp.Compare(a.Key.Name, b.Key.Name),
		cmp.Compare(a.Key.Resource.String(), b.Key.Resource.String()),
	)
}

// queue holds the work that is due, first in first out, and the work that is due later.
type queue struct {
	due      []item
	isDue    map[item]bool
	timers   map[item]time.Time
	failures map[item]int
	// runs counts each item's passes since the clock last moved.
	runs map[item]int
	// errors holds why an item's last pass failed, and deeds the latest command to have led to its being queued.
	errors map[item]string
	deeds  map[item]*object.Command
	// taken counts the items that have run since the maps last shrank.
	taken int
}

func newQueue() queue {
	return queue{
		isDue: map[item]bool{}, timers: map[item]time.Time{}, failures: map[item]int{}, runs: map[item]int{},
		errors: map[item]string{}, deeds: map[item]*object.Command{},
	}
}

func (q *queue) clone() queue {
	return queue{slices.Clone(q.due), maps.Clone(q.isDue), maps.Clone(q.timers), maps.Clone(q.failures), maps.Clone(q.runs), maps.Clone(q.errors), maps.Clone(q.deeds), q.taken}
}

// shrink drops the room that the maps once needed, which each clone would have too.
func (q *queue) shrink() {
	q.isDue, q.timers, q.failures, q.errors, q.deeds, q.taken = tight(q.isDue), tight(q.timers), tight(q.failures), tight(q.errors), tight(q.deeds), 0
}

func tight[V any](m map[item]V) map[item]V { return maps.Collect(maps.All(m)) }

// add queues an item once, however many changes ask for it.
func (q *queue) add(it item, deed *object.Command) {
	if deed != nil {
		q.deeds[it] = deed
	}
	if !q.isDue[it] {
		q.isDue[it] = true
		q.due = append(q.due, it)
	}
}

func (q *queue) take(i int) item {
	it := q.due[i]
	if i == 0 {
		q.due = q.due[1:]
	} else {
		q.due = slices.Delete(q.due, i, i+1)
	}
	delete(q.isDue, it)
	delete(q.timers, it)
	q.runs[it]++
	if q.taken++; q.taken > max(shrinkAfter, len(q.due)+len(q.timers)) {
		q.shrink()
	}
	return it
}

func (q *queue) retry(it item, now time.Time, delays Retry, failure string) {
	q.errors[it] = failure
	q.timers[it] = now.Add(Backoff(cmp.Or(delays.First, firstRetry), cmp.Or(delays.Last, lastRetry), q.failures[it]))
	q.failures[it]++
}

func (q *queue) succeed(it item, now time.Time, result Result, deed *object.Command) {
	delete(q.failures, it)
	delete(q.errors, it)
	switch {
	case result.Again:
		q.add(it, deed)
	case result.RequeueAfter > 0:
		q.timers[it] = now.Add(result.RequeueAfter)
	case !q.isDue[it]:
		delete(q.deeds, it)
	}
}

func (q *queue) nextTimer() (next time.Time, found bool) {
	for _, at := range q.timers {
		if !found || at.Before(next) {
			next, found = at, true
		}
	}
	return next, found
}

// tick queues every item whose timer has run out.
func (q *queue) tick(now time.Time) {
	q.runs = map[item]int{}
	var fired []item
	for it, at := range q.timers {
		if !at.After(now) {
			fired = append(fired, it)
		}
	}
	slices.SortFunc(fired, item.compare)
	for _, it := range fired {
		delete(q.timers, it)
		q.add(it, nil)
	}
}

// forget drops the work of a controller that has stopped.
func (q *queue) forget(worker workerID) {
	q.due = slices.DeleteFunc(q.due, func(it item) bool { return it.Worker == worker })
	dropWorker(q.isDue, worker)
	dropWorker(q.timers, worker)
	dropWorker(q.failures, worker)
	dropWorker(q.errors, worker)
	dropWorker(q.deeds, worker)
}

func dropWorker[V any](m map[item]V, worker workerID) {
	maps.DeleteFunc(m, func(it item, _ V) bool { return it.Worker == worker })
}

// Backoff returns first, doubled once for each earlier failure, up to limit.
func Backoff(first, limit time.Duration, failures int) time.Duration {
	for ; failures > 0 && first < limit; failures-- {
		first *= 2
	}
	return min(first, limit)
}
