package loop

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

const (
	// The delay after a failed reconcile doubles between these bounds, as in client-go.
	firstRetry = 5 * time.Millisecond
	lastRetry  = 1000 * time.Second
	// shrinkAfter is the least number of items that are taken between two calls of shrink.
	shrinkAfter = 16
)

// item is one key for one worker.
type item struct {
	Worker workerID `json:"Worker"`
	Key    Key      `json:"Key"`
}

func (a item) compare(b item) int {
	return cmp.Or(
		cmp.Compare(a.Worker.Controller, b.Worker.Controller),
		cmp.Compare(a.Worker.Pod, b.Worker.Pod),
		cmp.Compare(a.Key.Namespace, b.Key.Namespace),
		cmp.Compare(a.Key.Name, b.Key.Name),
		cmp.Compare(a.Key.Resource.String(), b.Key.Resource.String()),
	)
}

// queue is the work queue of all workers.
type queue struct {
	// due holds the items that can run now, first in first out. isDue is the same items as a set.
	due   []item
	isDue map[item]bool
	// timers holds the items that become due later.
	timers map[item]time.Time
	// failures counts each item's consecutive failed passes, and errors holds why the last pass failed.
	failures map[item]int
	errors   map[item]string
	// runs counts each item's passes since the clock last moved.
	runs map[item]int
	// commands holds the latest command from outside that caused each item to be queued.
	commands map[item]*object.Command
	// taken counts the items that have been taken since the last call of shrink.
	taken int
}

func newQueue() queue {
	return queue{
		isDue:    map[item]bool{},
		timers:   map[item]time.Time{},
		failures: map[item]int{},
		errors:   map[item]string{},
		runs:     map[item]int{},
		commands: map[item]*object.Command{},
	}
}

func (q *queue) clone() queue {
	return queue{
		due:      slices.Clone(q.due),
		isDue:    maps.Clone(q.isDue),
		timers:   maps.Clone(q.timers),
		failures: maps.Clone(q.failures),
		errors:   maps.Clone(q.errors),
		runs:     maps.Clone(q.runs),
		commands: maps.Clone(q.commands),
		taken:    q.taken,
	}
}

// shrink frees the unused capacity of the maps. A Go map never shrinks, and a clone has the capacity of its original.
func (q *queue) shrink() {
	q.isDue = shrunk(q.isDue)
	q.timers = shrunk(q.timers)
	q.failures = shrunk(q.failures)
	q.errors = shrunk(q.errors)
	q.commands = shrunk(q.commands)
	q.taken = 0
}

func shrunk[V any](m map[item]V) map[item]V { return maps.Collect(maps.All(m)) }

// add queues an item, unless it is already due. The command may be nil.
func (q *queue) add(it item, command *object.Command) {
	if command != nil {
		q.commands[it] = command
	}
	if !q.isDue[it] {
		q.isDue[it] = true
		q.due = append(q.due, it)
	}
}

// take removes the due item at an index, cancels its timer, and counts a run.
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
	q.taken++
	if q.taken > max(shrinkAfter, len(q.due)+len(q.timers)) {
		q.shrink()
	}
	return it
}

// retry records a failed pass, and sets the timer for the next attempt.
func (q *queue) retry(it item, now time.Time, delays Retry, failure string) {
	delay := Backoff(cmp.Or(delays.First, firstRetry), cmp.Or(delays.Last, lastRetry), q.failures[it])
	q.timers[it] = now.Add(delay)
	q.errors[it] = failure
	q.failures[it]++
}

// succeed records a successful pass, and queues the item again if the result asks for that.
func (q *queue) succeed(it item, now time.Time, result Result, command *object.Command) {
	delete(q.failures, it)
	delete(q.errors, it)
	switch {
	case result.Again:
		q.add(it, command)
	case result.RequeueAfter > 0:
		q.timers[it] = now.Add(result.RequeueAfter)
	case !q.isDue[it]:
		delete(q.commands, it)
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

// tick is called when the clock has moved. It queues every item whose timer has expired.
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

// runsOf counts a worker's passes over objects since the clock last moved.
func (q *queue) runsOf(worker workerID) (total int) {
	for it, runs := range q.runs {
		if it.Worker == worker && it.Key.Name != "" {
			total += runs
		}
	}
	return total
}

// keysOf returns a worker's keys that are due, and then its keys that wait for a timer.
func (q *queue) keysOf(w worker) (keys []observe.Queued) {
	for _, it := range q.due {
		if it.Worker == w.id && it.Key.Name != "" {
			keys = append(keys, observe.Queued{Key: w.refOf(it.Key), Failure: q.errors[it]})
		}
	}
	for _, it := range slices.SortedFunc(maps.Keys(q.timers), item.compare) {
		if it.Worker == w.id && !q.isDue[it] {
			keys = append(keys, observe.Queued{Key: w.refOf(it.Key), At: q.timers[it], Failure: q.errors[it]})
		}
	}
	return keys
}

// forget removes the items of a worker that has stopped.
func (q *queue) forget(worker workerID) {
	q.due = slices.DeleteFunc(q.due, func(it item) bool { return it.Worker == worker })
	dropWorker(q.isDue, worker)
	dropWorker(q.timers, worker)
	dropWorker(q.failures, worker)
	dropWorker(q.errors, worker)
	dropWorker(q.commands, worker)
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
