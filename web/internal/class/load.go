package class

import (
	"cmp"
	"encoding/json"
	"slices"

	"oplab/web/internal/store"
)

// savedRecord is a member as any release has saved them. The first releases kept only the latest vote and score.
type savedRecord struct {
	Record
	Vote     string `json:"vote"`
	VotedIn  int    `json:"votedIn"`
	Score    *int   `json:"score"`
	MarkedIn int    `json:"markedIn"`
}

func (saved savedRecord) upgraded() Record {
	record := saved.Record
	if saved.Vote != "" {
		record.Votes = with(record.Votes, saved.VotedIn, saved.Vote)
	}
	if saved.Score != nil {
		record.Attempts = with(record.Attempts, saved.MarkedIn, Attempt{Score: saved.Score})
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
	c.upgradeState()
	return c, nil
}

// upgradeState adds what the first releases did not save: the round of a vote, and the list of exams.
func (c *Class) upgradeState() {
	s := &c.state
	if s.Pace.Polling() && s.Pace.Round == 0 {
		s.Pace.Round = s.Pace.Serial
	}
	listed := func(serial int) bool {
		return slices.ContainsFunc(s.Exams, func(e Exam) bool { return e.Serial == serial })
	}
	if !listed(s.Pace.Serial) {
		s.openExam()
	}
	for _, m := range c.members {
		for serial := range m.Attempts {
			if !listed(serial) {
				s.Exams = append(s.Exams, Exam{Serial: serial})
			}
		}
	}
	slices.SortFunc(s.Exams, func(a, b Exam) int { return cmp.Compare(a.Serial, b.Serial) })
}
