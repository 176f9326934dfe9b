package loop

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
)

// journalLength is how many entries a cluster remembers.
const journalLength = 200

type journal struct {
	// entries is only ever appended to or resliced, so views can share it.
	entries []observe.Entry
	lastSeq int
	since   time.Time
	dials   map[observe.DialID]observe.Dial
}

func newJournal(now time.Time) journal {
	return journal{since: now, dials: map[observe.DialID]observe.Dial{}}
}

func (j *journal) clone() journal {
	return journal{slices.Clip(j.entries), j.lastSeq, j.since, maps.Clone(j.dials)}
}

func (j *journal) forget(gone types.UID) {
	maps.DeleteFunc(j.dials, func(id observe.DialID, _ observe.Dial) bool { return id.Object == gone })
}

func (j *journal) decide(l *Loop, controller string, subject *object.Object, decision observe.Decision) {
	if subject == nil || decision == (observe.Decision{}) {
		return
	}
	id := observe.DialID{Controller: controller, Object: subject.UID}
	dial := observe.Dial{Decision: decision, Fixed: j.dials[id].Fixed}
	if decision.Acted() {
		dial.Fixed++
		l.Record(observe.Entry{Kind: observe.Acted, Actor: controller, Subject: l.rootOf(subject), Decision: decision})
	}
	j.dials[id] = dial
}

// Record adds an entry to the journal, at the present time.
func (l *Loop) Record(entry observe.Entry) {
	j := &l.journal
	j.lastSeq++
	entry.Seq, entry.At = j.lastSeq, l.Now()
	j.entries = append(j.entries[max(0, len(j.entries)+1-journalLength):], entry)
}

// RecordFault adds something that went wrong with an object. The text follows the actor's name in a sentence.
func (l *Loop) RecordFault(actor string, about *object.Object, label, text string) {
	l.Record(observe.Entry{Kind: observe.Problem, Actor: actor, Subject: l.rootOf(about), Label: label, Text: text})
}

// LastEntry returns the Seq of the newest entry.
func (l *Loop) LastEntry() int { return l.journal.lastSeq }

// ClearJournal starts a new journal, and counts gaps from zero.
func (l *Loop) ClearJournal() {
	l.journal.entries, l.journal.since, l.traces.requests = nil, l.Now(), nil
	for id, dial := range l.journal.dials {
		l.journal.dials[id] = observe.Dial{Decision: dial.Decision}
	}
}

// rootOf follows controller references upwards. The bound guards against a cycle of owners.
func (l *Loop) rootOf(o *object.Object) types.UID {
	const maxDepth = 8
	for range maxDepth {
		ref := o.Controller()
		if ref == nil {
			break
		}
		owner, _ := Owner(l.Tree, o.Namespace, ref.APIVersion, ref.Kind, ref.Name)
		if owner == nil {
			break
		}
		o = owner
	}
	return o.UID
}

// Owner looks up what an owner reference in a namespace names. It reports false if the kind is not served.
func Owner(cluster object.Reader, namespace, apiVersion, kind, name string) (*object.Object, bool) {
	resource := apiserver.ResourceFor(cluster, schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind())
	if resource == nil {
		return nil, false
	}
	if !resource.Namespaced {
		namespace = ""
	}
	return cluster.Get(resource.GroupResource(), namespace, name), true
}
