package class

import (
	"cmp"
	"encoding/json"
	"slices"

	"oplab/web/internal/classroom"
	"oplab/web/internal/store"
)

// savedRecord is a member as any release has saved them. Older saves have only the latest vote and score.
type savedRecord struct {
	classroom.Record
	Vote     string `json:"vote"`
	VotedIn  int    `json:"votedIn"`
	Score    *int   `json:"score"`
	MarkedIn int    `json:"markedIn"`
}

func (saved savedRecord) upgraded() classroom.Record {
	record := saved.Record
	if saved.Vote != "" {
		record.SetVote(saved.VotedIn, saved.Vote)
	}
	if saved.Score != nil {
		record.SetAttempt(saved.MarkedIn, classroom.Attempt{Score: saved.Score})
	}
	return record
}

// decodeClass reads a class as any release has saved it.
func decodeClass(id string, saved store.SavedClass, database *store.Store) (*Class, error) {
	c := newClass(id, database)
	if err := json.Unmarshal([]byte(saved.State), &c.state); err != nil {
		return nil, err
	}
	for learner, data := range saved.Members {
		var record savedRecord
		if err := json.Unmarshal([]byte(data), &record); err != nil {
			return nil, err
		}
		c.members[learner] = &member{Record: record.upgraded()}
	}
	upgradeState(c)
	return c, nil
}

// upgradeState adds what older saves lack: the round of a vote, and the list of exams.
func upgradeState(c *Class) {
	s := &c.state
	if s.Pace.Polling() && s.Pace.Round == 0 {
		s.Pace.Round = s.Pace.Serial
	}
	listed := func(serial int) bool {
		return slices.ContainsFunc(s.Exams, func(e classroom.Exam) bool { return e.Serial == serial })
	}
	if !listed(s.Pace.Serial) {
		s.ListExam()
	}
	for _, m := range c.members {
		for serial := range m.Attempts {
			if !listed(serial) {
				s.Exams = append(s.Exams, classroom.Exam{Serial: serial})
			}
		}
	}
	slices.SortFunc(s.Exams, func(a, b classroom.Exam) int { return cmp.Compare(a.Serial, b.Serial) })
}
