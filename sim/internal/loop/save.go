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
	"oplab/sim/internal/store"
)

// saveVersion numbers the format of [saved].
const saveVersion = 1

// saved is a whole cluster as JSON, less the writes that led to it: their traces, and the history that lets a watch start in the past.
type saved struct {
	Version     int              `json:"Version"`
	Now         time.Time        `json:"Now"`
	Swept       time.Time        `json:"Swept"`
	Chance      *chance.Source   `json:"Chance"`
	TokenSecret string           `json:"TokenSecret"`
	Revision    int64            `json:"Revision"`
	Objects     []*object.Object `json:"Objects,omitempty"`
	Outside     observe.Outside  `json:"Outside"`
	Containers  [][]Container    `json:"Containers"`
	Paused      []string         `json:"Paused"`

	Due      []item                         `json:"Due"`
	Timers   []entry[item, time.Time]       `json:"Timers"`
	Failures []entry[item, int]             `json:"Failures"`
	Runs     []entry[item, int]             `json:"Runs"`
	Errors   []entry[item, string]          `json:"Errors,omitempty"`
	Deeds    []entry[item, *object.Command] `json:"Deeds,omitempty"`

	LastRequest int              `json:"LastRequest,omitempty"`
	Trials      map[string]Trial `json:"Trials,omitempty"`

	Journal      []observe.Entry                       `json:"Journal"`
	LastEntry    int                                   `json:"LastEntry"`
	JournalSince time.Time                             `json:"JournalSince"`
	Dials        []entry[observe.DialID, observe.Dial] `json:"Dials"`
}

// entry is one of a map whose keys JSON cannot take.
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

// Save returns all that the cluster needs to go on as it would have.
func (l *Loop) Save() ([]byte, error) {
	s := saved{
		Version: saveVersion, Now: l.Now(), Swept: l.swept, Chance: &l.Chance, TokenSecret: l.TokenSecret,
		Revision: l.Revision, Outside: l.outside, Paused: l.paused,
		Due: l.queue.due, Timers: entriesOf(l.queue.timers, item.compare),
		Failures: entriesOf(l.queue.failures, item.compare), Runs: entriesOf(l.queue.runs, item.compare),
		Errors: entriesOf(l.queue.errors, item.compare), Deeds: entriesOf(l.queue.deeds, item.compare), LastRequest: l.traces.lastSeq, Trials: l.trials,
		Journal: l.journal.entries, LastEntry: l.journal.lastSeq, JournalSince: l.journal.since,
		Dials: entriesOf(l.journal.dials, func(a, b observe.DialID) int {
			return cmp.Or(cmp.Compare(a.Controller, b.Controller), cmp.Compare(a.Object, b.Object))
		}),
	}
	s.Containers = slices.SortedFunc(maps.Values(l.containers), func(a, b []Container) int { return cmp.Compare(a[0].PodUID, b[0].PodUID) })
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return l.withObjects(data)
}

// withObjects adds the objects to a saved cluster. They are JSON already, and the encoder would take most of a save's time to check that.
func (l *Loop) withObjects(rest []byte) (data []byte, err error) {
	const summaryBytes = 600
	count, size := l.Size()
	data = append(append(make([]byte, 0, len(rest)+size+count*summaryBytes), rest[:len(rest)-1]...), `,"Objects":[`...)
	for i, o := range l.Under("") {
		if i > 0 {
			data = append(data, ',')
		}
		if data, err = o.AppendJSON(data); err != nil {
			return nil, err
		}
	}
	return append(data, "]}"...), nil
}

func (s saved) isWhole() bool {
	return s.Chance != nil &&
		!slices.ContainsFunc(s.Objects, func(o *object.Object) bool { return o == nil || o.JSON == nil }) &&
		!slices.ContainsFunc(s.Containers, func(pod []Container) bool { return len(pod) == 0 })
}

// Load returns the cluster that [Loop.Save] wrote.
func Load(system *System, data []byte) (*Loop, error) {
	s := saved{Chance: &chance.Source{}}
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("the saved cluster is damaged: %w", err)
	}
	if s.Version != saveVersion {
		return nil, fmt.Errorf("the cluster was saved in format %d, and this program reads format %d", s.Version, saveVersion)
	}
	if !s.isWhole() {
		return nil, errors.New("the saved cluster is damaged: a part of it is empty")
	}
	l := &Loop{
		Backend: &registry.Backend{Store: store.Holding(s.Objects, s.Revision), Chance: *s.Chance, TokenSecret: s.TokenSecret},
		system:  system, swept: s.Swept, outside: s.Outside, paused: s.Paused, containers: map[Key][]Container{},
		queue:  queue{isDue: map[item]bool{}, timers: mapOf(s.Timers), failures: mapOf(s.Failures), runs: mapOf(s.Runs), errors: mapOf(s.Errors), deeds: mapOf(s.Deeds)},
		traces: traces{lastSeq: s.LastRequest}, trials: s.Trials,
		journal: journal{s.Journal, s.LastEntry, s.JournalSince, mapOf(s.Dials)},
	}
	l.SetNow(s.Now)
	l.attach()
	for _, containers := range s.Containers {
		l.containers[containers[0].Pod] = containers
	}
	for _, it := range s.Due {
		l.queue.add(it, nil)
	}
	l.workers = l.runningWorkers()
	// The release that saved it may have had other controllers.
	for _, it := range slices.AppendSeq(s.Due, maps.Keys(l.queue.timers)) {
		if !slices.ContainsFunc(l.workers, worker{id: it.Worker}.is) {
			l.queue.forget(it.Worker)
		}
	}
	return l, nil
}
