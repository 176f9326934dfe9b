package exam

import (
	"encoding/json"
	"fmt"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/save"
)

// Save implements [play.Run]. Once the exam has been marked, only its report is saved.
func (e *Exam) Save() json.Marshaler {
	saved := &save.Exam{
		Seed:    e.state.Seed,
		Started: e.state.Started,
		Limit:   e.state.Limit,
		Ended:   e.state.Ended,
		Results: e.state.Results,
		Current: e.current,
		Since:   e.since,
	}
	if !e.state.Over() {
		for _, t := range e.tasks {
			saved.Tasks = append(saved.Tasks, saveTask(t))
		}
	}
	return save.Document{Version: save.Version, Exam: saved}
}

func saveTask(t *task) save.Task {
	if !t.opened() {
		step := save.Step{ID: t.variant.ID.Value, Case: t.variant.CaseID(), Index: t.variant.Index}
		return save.Task{Step: step, Spent: t.spent}
	}
	d := t.run.Document()
	return save.Task{Step: d.Step, Home: d.Home, Undo: d.Undo, Opened: true, Spent: t.spent}
}

// Resume continues a saved exam. If the exam no longer has one of the saved tasks, another task takes its place.
func Resume(l *engine.Lesson, d save.Document) (*Exam, error) {
	saved := d.Exam
	if saved == nil || saved.Ended.IsZero() && (saved.Current < 0 || saved.Current >= len(saved.Tasks)) {
		return nil, fmt.Errorf("%w: it holds no sitting", play.ErrUnreadable)
	}
	variants := make([]*engine.Variant, len(saved.Tasks))
	replaced := make([]bool, len(saved.Tasks))
	for i, t := range saved.Tasks {
		v, index := l.Find(t.Step)
		if v == nil {
			v = l.Variants[index][0]
			replaced[i] = true
		}
		variants[i] = v
	}

	e := newExam(l, variants)
	e.state = play.ExamState{
		Seed:    saved.Seed,
		Started: saved.Started,
		Limit:   saved.Limit,
		Ended:   saved.Ended,
		Results: saved.Results,
	}
	for i, t := range saved.Tasks {
		e.tasks[i].spent = t.Spent
		if !t.Opened || replaced[i] {
			continue
		}
		run, err := engine.Resume(l, save.Document{Home: t.Home, Step: t.Step, Undo: t.Undo})
		if err != nil {
			return nil, err
		}
		e.tasks[i].attach(run, e)
	}
	if e.state.Over() {
		return e, nil
	}
	if err := e.open(saved.Current); err != nil {
		return nil, err
	}
	e.since = saved.Since // The time for which the exam was not in memory counts too.
	return e, nil
}
