package lessons

import (
	"encoding/json"
	"fmt"
	"time"

	"oplab/internal/lesson/play"
)

type savedSitting struct {
	Seed    uint64            `json:"seed,omitempty"`
	Started time.Time         `json:"started"`
	Limit   time.Duration     `json:"limit"`
	Ended   time.Time         `json:"ended,omitzero"`
	Results []play.TaskResult `json:"results,omitempty"`
	At      int               `json:"at"`
	Since   time.Time         `json:"since"`
	// Tasks is empty once they have been marked.
	Tasks []savedTask `json:"tasks,omitempty"`
}

type savedTask struct {
	savedStep
	savedHome
	Undo   *attempt      `json:"undo,omitempty"`
	Opened bool          `json:"opened,omitempty"`
	Spent  time.Duration `json:"spent,omitempty"`
}

func (s *sitting) Save() json.Marshaler {
	all := saved{Version: saveVersion, Sitting: &savedSitting{
		Seed: s.state.Seed, Started: s.state.Started, Limit: s.state.Limit, Ended: s.state.Ended, Results: s.state.Results,
		At: s.at, Since: s.since,
	}}
	if s.state.Over() {
		return all
	}
	for _, t := range s.tasks {
		kept := savedTask{savedStep: savedStep{ID: t.form.ID.Value, Case: t.form.caseID(), Index: t.index}, Spent: t.spent}
		if t.run != nil {
			kept.savedStep, kept.savedHome, kept.Undo, kept.Opened = t.saveStep(), t.save(), t.undo, true
		}
		all.Sitting.Tasks = append(all.Sitting.Tasks, kept)
	}
	return all
}

// resumeSitting puts another task in the place of one that has left the exam.
func (l *lesson) resumeSitting(data []byte) (play.Run, error) {
	all, err := readSaved(data)
	if err != nil {
		return nil, err
	}
	kept := all.Sitting
	if kept == nil || kept.Ended.IsZero() && (kept.At < 0 || kept.At >= len(kept.Tasks)) {
		return nil, fmt.Errorf("%w: it holds no sitting", play.ErrUnreadable)
	}
	s := &sitting{lesson: l}
	s.state = play.ExamState{Seed: kept.Seed, Started: kept.Started, Limit: kept.Limit, Ended: kept.Ended, Results: kept.Results}
	for _, was := range kept.Tasks {
		t := &task{spent: was.Spent}
		if t.index, t.form = l.findForm(was.savedStep); t.form == nil {
			t.form = l.forms[t.index][0]
		} else if was.Opened {
			if t.run, err = l.resumeRun(was.savedHome, was.savedStep, was.Undo); err != nil {
				return nil, err
			}
		}
		s.tasks = append(s.tasks, t)
	}
	if s.setPaper(); s.state.Over() {
		return s, nil
	}
	if err := s.turnTo(kept.At); err != nil {
		return nil, err
	}
	s.since = kept.Since
	return s, nil
}
