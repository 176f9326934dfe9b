package loop

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// The delay after a failed reconcile doubles between these bounds, as in client-go.
	firstRetry = 5 * time.Millisecond
	lastRetry  = 1000 * time.Second
	// maxRunsAtOnce is how often one key may run while the clock stands still. After that it
	// waits for hotDelay, so a controller that never settles cannot hold its cluster.
	maxRunsAtOnce = 50
	hotDelay      = time.Second
)

// item is one key for one running controller.
type item struct {
	Worker workerID
	Key    Key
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
}

func newQueue() queue {
	return queue{isDue: map[item]bool{}, timers: map[item]time.Time{}, failures: map[item]int{}, runs: map[item]int{}}
}

func (q *queue) clone() queue {
	return queue{slices.Clone(q.due), maps.Clone(q.isDue), maps.Clone(q.timers), maps.Clone(q.failures), maps.Clone(q.runs)}
}

// add queues an item once, however many changes ask for it.
func (q *queue) add(it item) {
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
	return it
}

func (q *queue) retry(it item, now time.Time, delays Retry) {
	q.timers[it] = now.Add(Backoff(cmp.Or(delays.First, firstRetry), cmp.Or(delays.Last, lastRetry), q.failures[it]))
	q.failures[it]++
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
		q.add(it)
	}
}

// forget drops the work of a controller that has stopped.
func (q *queue) forget(worker workerID) {
	q.due = slices.DeleteFunc(q.due, func(it item) bool { return it.Worker == worker })
	maps.DeleteFunc(q.isDue, func(it item, _ bool) bool { return it.Worker == worker })
	maps.DeleteFunc(q.timers, func(it item, _ time.Time) bool { return it.Worker == worker })
	maps.DeleteFunc(q.failures, func(it item, _ int) bool { return it.Worker == worker })
}

// Backoff returns first, doubled once for each earlier failure, up to limit.
func Backoff(first, limit time.Duration, failures int) time.Duration {
	for ; failures > 0 && first < limit; failures-- {
		first *= 2
	}
	return min(first, limit)
}
