package load

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oplab/internal/lesson/inspect"
	"oplab/internal/lesson/play"
	"oplab/internal/text/prose"
)

// MaxHints is how many hints a step may have.
const MaxHints = 3

// Pausable lists the built-in controllers that a step may switch off.
var Pausable = []string{
	"cronjob", "daemonset", "deployment", "garbage-collector", "job", "replicaset", "scheduler", "statefulset",
}

// validator finds the mistakes that a lesson can still have after its YAML has been decoded.
type validator struct {
	*file
	lesson *Lesson
	course *play.Course
}

func (v validator) validate() {
	steps := &idSet{file: v.file}
	for i, step := range v.lesson.Steps {
		if !step.From.Empty() && !slices.Contains(steps.seen, step.From.Value) {
			v.Errorf(step.From.Line, "from is %q, which is not an earlier step", step.From.Value)
		}
		line := steps.add(step.ID, "a step", step.Phase.Line, step.Text.Line)
		for _, c := range v.lesson.Cases[i] {
			if v.lesson.IsExam() {
				v.validateTask(c, line)
			} else if !c.Lesson.Empty() {
				v.Errorf(c.Lesson.Line, `only an exam's task has "lesson"`)
			}
			v.validateStep(c, line)
		}
	}
	questions := &idSet{file: v.file}
	for _, q := range v.lesson.Review {
		line := questions.add(q.ID, "a question", q.Ask.Line)
		v.require(line, "a question", "ask", q.Ask.Value, "right", q.Right.Value)
		v.oneOf(q.Step, "step", steps.seen)
	}
}

// validateTask checks a task of the exam. It also gives the task what every task has: a phase, and a lab.
func (v validator) validateTask(step *play.Step, line int) {
	step.Phase.Value = "try"
	step.Lab = cmp.Or(step.Lab, &play.Lab{})
	v.require(line, "a task", "lesson", step.Lesson.Value)
	if !step.Lesson.Empty() && v.course.Lesson(step.Lesson.Value) == nil {
		v.Errorf(step.Lesson.Line, "the course has no lesson called %q", step.Lesson.Value)
	}
	aids := len(step.Buttons) + len(step.Switches) + len(step.Hints) + len(step.Notes) + len(step.Text.Terms)
	if len(step.Goals) == 0 || aids > 0 {
		v.Errorf(line, "a task has goals, and no buttons, switches, hints, notes or terms")
	}
}

func (v validator) validateStep(step *play.Step, line int) {
	v.require(line, "a step", "title", step.Title, "text", step.Text.Value, "phase", step.Phase.Value)
	v.oneOf(step.Phase, "phase", slices.Sorted(maps.Keys(play.Phases)))
	if len(step.Hints) > MaxHints {
		v.Errorf(step.Hints[MaxHints].Line, "a step has at most %d hints", MaxHints)
	}
	for _, controller := range step.Paused {
		v.oneOf(controller, "paused", Pausable)
	}
	v.validateOpen(step.Board.Open)
	if step.Show != nil {
		v.highlight(step.Show, line)
	}

	// Everything in a step that runs a shell line shares one set of IDs, because results are stored by ID.
	lineIDs := &idSet{file: v.file, line: line}
	for _, button := range step.Buttons {
		at := lineIDs.add(button.ID, "a button", button.Run.Line)
		v.require(at, "a button", "label", button.Label, "run", button.Run.Value)
	}
	for _, s := range step.Switches {
		at := lineIDs.add(s.ID, "a switch", s.IsOn.Line)
		v.require(at, "a switch",
			"label", s.Label, "isOn", s.IsOn.Value, "turnOn", s.TurnOn.Value, "turnOff", s.TurnOff.Value)
	}
	for _, note := range step.Notes {
		at := cmp.Or(note.When.Line, note.Say.Line, line)
		v.require(at, "a note", "when", note.When.Value, "say", note.Say.Value)
	}
	for _, reminder := range step.Remember {
		v.require(cmp.Or(reminder.Run.Line, line), "a reminder", "run", reminder.Run.Value, "does", reminder.Does)
	}
	for _, script := range slices.Concat(step.Alternatives, step.Mistakes) {
		if script.Empty() {
			v.Errorf(cmp.Or(script.Line, line), "an alternative or a mistake cannot be empty")
		}
	}
	v.validateGoals(step, line, lineIDs)
	v.validateActivity(step, line, lineIDs)
}

// validateOpen checks what a step opens the inspector on.
func (v validator) validateOpen(open play.Word) {
	isList := open.Value == inspect.Objects || open.Value == inspect.Writes
	if !open.Empty() && !isList && !strings.Contains(open.Value, "/") {
		v.Errorf(open.Line, "open is %q, but must be objects, writes, KIND/NAME or controller/NAME", open.Value)
	}
}

func (v validator) validateGoals(step *play.Step, line int, lineIDs *idSet) {
	hasCheck := false
	for _, goal := range step.Goals {
		at := cmp.Or(goal.Say.Line, goal.Check.Line, line)
		if !goal.Asks() {
			hasCheck = true
			v.require(at, "a goal", "say", goal.Say.Value, "check", goal.Check.Value)
			continue
		}
		idLine := lineIDs.add(goal.ID, "a question", at)
		v.require(idLine, "a question", "say", goal.Say.Value, "lookup", goal.Lookup.Value)
		if !goal.Check.Empty() {
			v.Errorf(at, `a goal has "check" or "answer", not both`)
		}
	}
	hasOwnLines := step.Order != nil || step.Predict != nil || step.Control != nil || len(step.Buttons) > 0
	if hasCheck && !hasOwnLines {
		v.require(line, "a step with goals", "solution", step.Solution.Value)
	}
}

// highlight checks the file that a step shows, and fills in its highlighted lines.
func (v validator) highlight(show *play.Show, line int) {
	line = cmp.Or(show.File.Line, line)
	data, found := v.lesson.File(show.File.Value)
	if !found {
		v.Errorf(line, "the lesson's folder has no file %q", show.File.Value)
		return
	}
	for _, mark := range show.Mark {
		if !strings.Contains(string(data), mark) {
			v.Errorf(line, "%s has no line with %q to mark", show.File.Value, mark)
		}
	}
	var err error
	if show.Lines, err = prose.Highlight(string(data), show.Mark); err != nil {
		v.Errorf(line, "%v", err)
	}
}
