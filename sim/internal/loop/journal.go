package loop

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/observe"
)

// journalLength is how many entries a cluster remembers.
const journalLength = 200

// journal holds what has happened in a cluster lately, and each controller's latest decision about each object.
type journal struct {
	// entries is only appended to or resliced, so views can share it.
	entries []observe.Entry
	lastSeq int
	// since is when the journal was last cleared.
	since time.Time
	dials map[observe.DialID]observe.Dial
}

func newJournal(now time.Time) journal {
	return journal{since: now, dials: map[observe.DialID]observe.Dial{}}
}

func (j *journal) clone() journal {
	return journal{entries: slices.Clip(j.entries), lastSeq: j.lastSeq, since: j.since, dials: maps.Clone(j.dials)}
}

// add gives an entry its sequence number and time, and drops the oldest entry if the journal is full.
func (j *journal) add(entry observe.Entry, now time.Time) {
	j.lastSeq++
	entry.Seq = j.lastSeq
	entry.At = now
	latest := j.entries[max(0, len(j.entries)+1-journalLength):]
	j.entries = append(latest, entry)
}

// clear removes the entries, and sets each dial's count to zero. The dials keep their decisions.
func (j *journal) clear(now time.Time) {
	j.entries = nil
	j.since = now
	for id, dial := range j.dials {
		j.dials[id] = observe.Dial{Decision: dial.Decision}
	}
}

func (j *journal) setDial(id observe.DialID, decision observe.Decision) {
	dial := observe.Dial{Decision: decision, Fixed: j.dials[id].Fixed}
	if decision.Acted() {
		dial.Fixed++
	}
	j.dials[id] = dial
}

func (j *journal) removeDials(deleted types.UID) {
	maps.DeleteFunc(j.dials, func(id observe.DialID, _ observe.Dial) bool { return id.Object == deleted })
}
