package loop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/faults"
	"oplab/sim/internal/store"
)

// saveVersion numbers the format of [saved]. It also goes up when a new cluster gains a default role or a controller,
// because [Load] gives those only to a cluster with a lower version.
const saveVersion = 2

// saved is the JSON form of a cluster. It leaves out the traces of past writes, and the history that lets a watch
// start in the past.
type saved struct {
	Version     int              `json:"Version"`
	Now         time.Time        `json:"Now"`
	EventsSwept time.Time        `json:"Swept"`
	Chance      *chance.Source   `json:"Chance"`
	TokenSecret string           `json:"TokenSecret"`
	Revision    int64            `json:"Revision"`
	Objects     []*object.Object `json:"Objects,omitempty"`
	Outside     observe.Outside  `json:"Outside"`
	Containers  [][]Container    `json:"Containers"`
	Paused      []string         `json:"Paused"`

	Renewals   []entry[Key, renewal]        `json:"Renewals,omitzero"`
	Candidates []entry[workerID, candidate] `json:"Candidates,omitzero"`

	Due      []item                         `json:"Due"`
	Timers   []entry[item, time.Time]       `json:"Timers"`
	Failures []entry[item, int]             `json:"Failures"`
	Runs     []entry[item, int]             `json:"Runs"`
	Errors   []entry[item, string]          `json:"Errors,omitempty"`
	Commands []entry[item, *object.Command] `json:"Deeds,omitempty"`

	LastRequest int              `json:"LastRequest,omitempty"`
	Injectors   faults.Injectors `json:"Trials,omitempty"`

	Journal      []observe.Entry                       `json:"Journal"`
	LastEntry    int                                   `json:"LastEntry"`
	JournalSince time.Time                             `json:"JournalSince"`
	Dials        []entry[observe.DialID, observe.Dial] `json:"Dials"`
}

// entry is one entry of a map whose keys are structs. JSON cannot represent such a map, so it is saved as a list.
type entry[K comparable, V any] struct {
	Key   K `json:"Key"`
	Value V `json:"Value"`
}

func entriesOf[K comparable, V any](m map[K]V, compare func(a, b K) int) (entries []entry[K, V]) {
	for _, key := range slices.SortedFunc(maps.Keys(m), compare) {
		entries = append(entries, entry[K, V]{key, m[key]})
	}
	return entries
}

func mapOf[K comparable, V any](entries []entry[K, V]) map[K]V {
	m := map[K]V{}
	for _, e := range entries {
		m[e.Key] = e.Value
	}
	return m
}

func compareDials(a, b observe.DialID) int {
	return cmp.Or(cmp.Compare(a.Controller, b.Controller), cmp.Compare(a.Object, b.Object))
}

func compareWorkers(a, b workerID) int { return item{Worker: a}.compare(item{Worker: b}) }

func comparePods(a, b []Container) int { return cmp.Compare(a[0].PodUID, b[0].PodUID) }

// Save returns, as JSON, everything that a cluster needs to continue exactly as it would have.
func Save(l *Loop) ([]byte, error) {
	data, err := json.Marshal(saved{
		Version:     saveVersion,
		Now:         l.Now(),
		EventsSwept: l.eventsSwept,
		Chance:      &l.Chance,
		TokenSecret: l.TokenSecret,
		Revision:    l.Revision,
		Outside:     l.outside,
		Containers:  slices.SortedFunc(maps.Values(l.containers), comparePods),
		Paused:      l.paused,

		Renewals:   entriesOf(l.renewals, compareKeys),
		Candidates: entriesOf(l.candidates, compareWorkers),

		Due:      l.queue.due,
		Timers:   entriesOf(l.queue.timers, item.compare),
		Failures: entriesOf(l.queue.failures, item.compare),
		Runs:     entriesOf(l.queue.runs, item.compare),
		Errors:   entriesOf(l.queue.errors, item.compare),
		Commands: entriesOf(l.queue.commands, item.compare),

		LastRequest: l.traces.lastSeq,
		Injectors:   l.injectors,

		Journal:      l.journal.entries,
		LastEntry:    l.journal.lastSeq,
		JournalSince: l.journal.since,
		Dials:        entriesOf(l.journal.dials, compareDials),
	})
	if err != nil {
		return nil, err
	}
	return withObjects(data, l.Tree)
}

// withObjects adds the field Objects to the JSON of a saved cluster. The objects are JSON already, and the encoder
// would spend most of a save's time on checking them again.
func withObjects(otherFields []byte, tree store.Tree) ([]byte, error) {
	const summaryBytes = 600 // This is an estimate for the fields of an object besides its JSON.
	count, size := tree.Size()
	data := make([]byte, 0, len(otherFields)+size+count*summaryBytes)
	data = append(data, otherFields[:len(otherFields)-len("}")]...)
	data = append(data, `,"Objects":[`...)
	for i, o := range tree.Under("") {
		if i > 0 {
			data = append(data, ',')
		}
		var err error
		if data, err = o.AppendJSON(data); err != nil {
			return nil, err
		}
	}
	return append(data, "]}"...), nil
}

// Load returns the cluster that [Save] wrote.
func Load(system *System, data []byte) (*Loop, error) {
	s := saved{Chance: &chance.Source{}}
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("the saved cluster is damaged: %w", err)
	}
	if s.Version < 1 || s.Version > saveVersion {
		const format = "the cluster was saved in format %d, and this program reads formats 1 to %d"
		return nil, fmt.Errorf(format, s.Version, saveVersion)
	}
	if !s.isComplete() {
		return nil, errors.New("the saved cluster is damaged: a part of it is empty")
	}
	if s.Version < saveVersion {
		if err := s.upgrade(system); err != nil {
			return nil, fmt.Errorf("upgrade the saved cluster: %w", err)
		}
	}
	l := &Loop{
		Backend: &registry.Backend{
			Store:       store.FromObjects(s.Objects, s.Revision),
			Chance:      *s.Chance,
			TokenSecret: s.TokenSecret,
		},
		system:      system,
		queue:       s.queue(),
		journal:     journal{entries: s.Journal, lastSeq: s.LastEntry, since: s.JournalSince, dials: mapOf(s.Dials)},
		traces:      traces{lastSeq: s.LastRequest},
		containers:  podContainers{},
		paused:      s.Paused,
		outside:     s.Outside,
		injectors:   s.Injectors,
		renewals:    mapOf(s.Renewals),
		candidates:  mapOf(s.Candidates),
		eventsSwept: s.EventsSwept,
	}
	l.SetNow(s.Now)
	l.attach()
	for _, containers := range s.Containers {
		l.containers[containers[0].Pod] = containers
	}
	l.workers = runningWorkers(l)
	// The release that saved the cluster may have had controllers that this release does not have.
	for _, it := range slices.AppendSeq(s.Due, maps.Keys(l.queue.timers)) {
		if !l.workers.has(it.Worker) {
			l.queue.forget(it.Worker)
		}
	}
	for _, w := range l.workers {
		// After an upgrade, the built-in controllers have objects that they have never seen.
		if w.urgent || s.Version < saveVersion && w.id.Pod == "" {
			l.enqueueAll(w)
		}
	}
	return l, nil
}

// isComplete reports false if a part is missing that the loop would use without checking.
func (s *saved) isComplete() bool {
	return s.Chance != nil &&
		!slices.ContainsFunc(s.Objects, func(o *object.Object) bool { return o == nil || o.JSON == nil }) &&
		!slices.ContainsFunc(s.Containers, func(pod []Container) bool { return len(pod) == 0 })
}

func (s *saved) queue() queue {
	q := queue{
		isDue:    map[item]bool{},
		timers:   mapOf(s.Timers),
		failures: mapOf(s.Failures),
		errors:   mapOf(s.Errors),
		runs:     mapOf(s.Runs),
		commands: mapOf(s.Commands),
	}
	for _, it := range s.Due {
		q.add(it, nil)
	}
	return q
}
