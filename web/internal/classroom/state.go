// Package classroom has the plain values of a class: what its teacher has set, its members' records, and the copies
// of both that pages are drawn from. Package class keeps them safe for concurrent use, and saves them.
//
// The types with JSON tags are saved, so their keys must not change. Their slices and maps are replaced and never
// changed in place, so a copy of a value is safe to read.
package classroom

import (
	"maps"
	"time"

	"oplab/web/internal/secrets"
)

// State is what a teacher has set.
type State struct {
	Code string `json:"code"`
	// Teacher is the digest of the secret in the teacher's link.
	Teacher string    `json:"teacher"`
	Expires time.Time `json:"expires,omitzero"`
	// Lessons are the ids of the lessons that learners may open while they work at their own pace.
	Lessons []string `json:"lessons"`
	Pace    Pace     `json:"pace"`
	// Polls holds the vote on each prediction that the class has left, by LESSON/STEP.
	Polls map[string]Poll `json:"polls,omitempty"`
	// Exams holds every exam that the teacher has set, the oldest first.
	Exams []Exam `json:"exams,omitempty"`
	// Sent counts the hints and drills so far. A form carries the count, so that a repeat can be recognized.
	Sent int `json:"sent,omitempty"`

	Paused bool `json:"paused,omitempty"`
	Locked bool `json:"locked,omitempty"`
	// ShowNames and HideVotes apply to the projector.
	ShowNames bool `json:"showNames,omitempty"`
	HideVotes bool `json:"hideVotes,omitempty"`
}

// Mode is what the class is doing.
type Mode string

// The modes.
const (
	// SelfPaced lets each learner open any of the class's lessons.
	SelfPaced Mode = ""
	// Holding keeps everyone on one step.
	Holding Mode = "hold"
	// Voting keeps everyone on a prediction, which nobody may run yet. Revealing follows it.
	Voting    Mode = "vote"
	Revealing Mode = "reveal"
	Examining Mode = "exam"
)

// Pace is where the teacher has sent the class.
type Pace struct {
	// Serial rises each time that the class is sent somewhere.
	Serial int  `json:"serial"`
	Mode   Mode `json:"mode,omitempty"`
	// Lesson and Step are empty unless the class is held on one step.
	Lesson string `json:"lesson,omitempty"`
	Step   string `json:"step,omitempty"`
	// Round identifies a round of voting. It is the serial of the pace that opened the round.
	Round int `json:"round,omitempty"`
	// Before counts each option's votes in the round before this one.
	Before map[string]int `json:"before,omitempty"`
	// Seed chooses the exam's tasks.
	Seed uint64 `json:"seed,omitempty,string"`
	// Since is when the class was sent here.
	Since time.Time `json:"since,omitzero"`
	// Reserved holds the digests of nicknames that nobody may take until the exam ends. They belonged to
	// learners who started the exam and then erased their progress.
	Reserved []string `json:"reserved,omitempty"`
}

// Held reports whether the class must stay on one step.
func (p Pace) Held() bool { return p.Step != "" }

// Polling reports whether there are votes to show.
func (p Pace) Polling() bool { return p.Mode == Voting || p.Mode == Revealing }

// Place returns the step that the class is held on, as LESSON/STEP.
func (p Pace) Place() string { return p.Lesson + "/" + p.Step }

// Send gives the class a new pace, which ends any exam. A vote is kept as it stands, for when the class returns to it.
func (s *State) Send(pace Pace) {
	pace.Serial = s.Pace.Serial + 1
	pace.Since = time.Now()
	s.keepPoll()
	s.endExam(pace.Since)
	s.Pace = pace
	s.Paused = false
	s.openPoll()
	s.ListExam()
}

// Invitation returns the secret in the QR code's link. Unlike the class's code, it is too long to guess.
// It is derived from the teacher's digest, and reveals nothing of that digest.
func (s State) Invitation() string { return secrets.Digest("invitation " + s.Teacher)[:20] }

// FormatCode returns a class's code as it is shown, with a space in the middle.
func FormatCode(code string) string { return code[:3] + " " + code[3:] }

// with returns a copy of a map, in which a key has a value.
func with[K comparable, V any](old map[K]V, key K, value V) map[K]V {
	next := make(map[K]V, len(old)+1)
	maps.Copy(next, old)
	next[key] = value
	return next
}
