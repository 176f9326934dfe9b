package lessons

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oplab/internal/lesson/inspect"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/internal/text/prose"
)

const maxHints = 3

// ids checks that each of a set of things has an id of its own.
type ids struct {
	*file
	// near is the line to blame when an id is missing.
	near int
	seen []string
}

// add returns the line of the thing.
func (s *ids) add(id play.Word, what string, near ...int) int {
	line := cmp.Or(id.Line, cmp.Or(near...), s.near)
	switch {
	case id.Empty():
		s.require(line, what, "id", "")
	case slices.Contains(s.seen, id.Value):
		s.complain(line, "the id %q is used twice", id.Value)
	case s.validID(id):
		s.seen = append(s.seen, id.Value)
	}
	return line
}

// pausable are the built-in controllers that a step may switch off.
var pausable = []string{"cronjob", "daemonset", "deployment", "garbage-collector", "job", "replicaset", "scheduler", "statefulset"}

// validate finds the mistakes that a file of the right shape can still have.
func (f *file) validate(l *lesson, course *play.Course) {
	steps := &ids{file: f}
	for i, step := range l.Steps {
		if !step.From.Empty() && !slices.Contains(steps.seen, step.From.Value) {
			f.complain(step.From.Line, "from is %q, which is not an earlier step", step.From.Value)
		}
		line := steps.add(step.ID, "a step", step.Phase.Line, step.Text.Line)
		for _, form := range l.forms[i] {
			if l.ID == play.ExamID {
				f.validateTask(form.Step, course, line)
			} else if !form.Lesson.Empty() {
				f.complain(form.Lesson.Line, `only an exam's task has "lesson"`)
			}
			f.validateStep(l, form.Step, line)
		}
	}
	questions := &ids{file: f}
	for _, q := range l.Review {
		f.require(questions.add(q.ID, "a question", q.Ask.Line), "a question", "ask", q.Ask.Value, "right", q.Right.Value)
		f.oneOf(q.Step, "step", steps.seen)
	}
	f.packHomes(l)
}

// validateTask also gives a task what all of them have: a phase, and a terminal.
func (f *file) validateTask(step *play.Step, course *play.Course, line int) {
	step.Phase.Value, step.Lab = "try", cmp.Or(step.Lab, &play.Lab{})
	if f.require(line, "a task", "lesson", step.Lesson.Value); !step.Lesson.Empty() && course.Lesson(step.Lesson.Value) == nil {
		f.complain(step.Lesson.Line, "the course has no lesson called %q", step.Lesson.Value)
	}
	if len(step.Goals) == 0 || len(step.Buttons)+len(step.Switches)+len(step.Hints)+len(step.Notes) > 0 || len(step.Text.Terms) > 0 {
		f.complain(line, "a task has goals, and no buttons, switches, hints, notes or terms")
	}
}

func (f *file) validateStep(l *lesson, step *play.Step, line int) {
	f.require(line, "a step", "title", step.Title, "text", step.Text.Value, "phase", step.Phase.Value)
	f.oneOf(step.Phase, "phase", slices.Sorted(maps.Keys(play.Phases)))
	if len(step.Hints) > maxHints {
		f.complain(step.Hints[maxHints].Line, "a step has at most %d hints", maxHints)
	}
	for _, controller := range step.Paused {
		f.oneOf(controller, "paused", pausable)
	}
	if open := step.Board.Open; !open.Empty() && open.Value != inspect.Objects && open.Value != inspect.Writes && !strings.Contains(open.Value, "/") {
		f.complain(open.Line, "open is %q, but must be objects, writes, KIND/NAME or controller/NAME", open.Value)
	}
	if step.Show != nil {
		f.highlight(l.files, step.Show, line)
	}

	runnable := &ids{file: f, near: line}
	for _, button := range step.Buttons {
		f.require(runnable.add(button.ID, "a button", button.Run.Line), "a button", "label", button.Label, "run", button.Run.Value)
	}
	for _, s := range step.Switches {
		f.require(runnable.add(s.ID, "a switch", s.IsOn.Line), "a switch", "label", s.Label, "isOn", s.IsOn.Value, "turnOn", s.TurnOn.Value, "turnOff", s.TurnOff.Value)
	}
	for _, note := range step.Notes {
		f.require(cmp.Or(note.When.Line, note.Say.Line, line), "a note", "when", note.When.Value, "say", note.Say.Value)
	}
	for _, reminder := range step.Remember {
		f.require(cmp.Or(reminder.Run.Line, line), "a reminder", "run", reminder.Run.Value, "does", reminder.Does)
	}
	for _, script := range slices.Concat(step.Alternatives, step.Mistakes) {
		if script.Empty() {
			f.complain(cmp.Or(script.Line, line), "an alternative or a mistake cannot be empty")
		}
	}
	f.validateGoals(step, runnable)
	f.validateActivity(step, runnable)
}

func (f *file) validateGoals(step *play.Step, runnable *ids) {
	checks := 0
	for _, goal := range step.Goals {
		line := cmp.Or(goal.Say.Line, goal.Check.Line, runnable.near)
		if !goal.Asks() {
			checks++
			f.require(line, "a goal", "say", goal.Say.Value, "check", goal.Check.Value)
			continue
		}
		if f.require(runnable.add(goal.ID, "a question", line), "a question", "say", goal.Say.Value, "lookup", goal.Lookup.Value); !goal.Check.Empty() {
			f.complain(line, `a goal has "check" or "answer", not both`)
		}
	}
	if checks > 0 && step.Order == nil && step.Predict == nil && step.Control == nil && len(step.Buttons) == 0 {
		f.require(runnable.near, "a step with goals", "solution", step.Solution.Value)
	}
}

func (f *file) highlight(files memfs.Contents, show *play.Show, line int) {
	line = cmp.Or(show.File.Line, line)
	data, found := files[inHome(show.File.Value)]
	if !found {
		f.complain(line, "the lesson's folder has no file %q", show.File.Value)
		return
	}
	for _, mark := range show.Mark {
		if !strings.Contains(string(data), mark) {
			f.complain(line, "%s has no line with %q to mark", show.File.Value, mark)
		}
	}
	var err error
	if show.Lines, err = prose.Highlight(string(data), show.Mark); err != nil {
		f.complain(line, "%v", err)
	}
}
