package loop

import (
	"slices"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/faults"
	"oplab/sim/internal/store"
)

// The methods in this file change a cluster in ways that its API cannot.
var _ observe.Control = (*Loop)(nil)

// MoveClock sets the time, and queues the keys whose timers have expired. It never moves the clock back.
func (l *Loop) MoveClock(to time.Time) {
	if !to.After(l.Now()) {
		return
	}
	l.SetNow(to)
	l.queue.tick(to)
	if l.Now().Sub(l.eventsSwept) >= eventSweepInterval {
		l.eventsSwept = l.Now()
		deleteExpiredEvents(l.Store, l.Now())
	}
	l.FeedStreams()
}

// Pause implements [observe.Control].
func (l *Loop) Pause(controllers []string) {
	if !slices.Equal(l.paused, controllers) {
		l.paused = slices.Clone(controllers)
		l.assignWorkers()
	}
}

// Record adds an entry to the journal, at the present time.
func (l *Loop) Record(entry observe.Entry) { l.journal.add(entry, l.Now()) }

// RecordProblem adds a problem with an object to the journal. The text follows the actor's name in a sentence.
func (l *Loop) RecordProblem(actor string, about *object.Object, label, text string) {
	l.Record(observe.Entry{
		Kind:    observe.Problem,
		Actor:   actor,
		Subject: topOwner(l.Tree, about),
		Label:   label,
		Text:    text,
	})
}

// ClearJournal implements [observe.Control].
func (l *Loop) ClearJournal() {
	l.journal.clear(l.Now())
	l.traces.requests = nil
}

// SetFault implements [observe.Control].
func (l *Loop) SetFault(controller string, fault observe.Fault, on bool) {
	injector := l.Injector(controller)
	injector.SetEnabled(fault, on)
	l.SetInjector(controller, injector)
	l.reconciles++ // The change counts as activity, so that the cluster is saved.
}

// SetInjector replaces the fault injector of a scripted controller.
func (l *Loop) SetInjector(controller string, injector faults.Injector) {
	l.injectors = l.injectors.With(controller, injector)
}

// Compact implements [observe.Control].
func (l *Loop) Compact() {
	l.Store.Compact()
	l.traces.requests = nil
	l.cachedView = nil
}

// Anonymize implements [observe.Control].
func (l *Loop) Anonymize(tokenSecret string) {
	l.ClearJournal()
	l.Pause(nil)
	l.TokenSecret = tokenSecret
	l.traces.lastCommand = nil

	anonymous := &object.Command{By: object.Sharer, At: l.Now()}
	for it := range l.queue.commands {
		l.queue.commands[it] = anonymous
	}
	objects := l.Under("")
	for i, o := range objects {
		if o.Origin == nil || o.Origin.Command == nil {
			continue
		}
		origin := *o.Origin
		if origin.Controller == "" {
			// In a cluster that was saved without sources, only the command says where the object came from.
			origin.Source = new(origin.Recorded())
		}
		origin.Command = anonymous
		objects[i] = o.WithOrigin(&origin)
	}
	l.Store = store.FromObjects(objects, l.Revision)
	l.attach()
}
