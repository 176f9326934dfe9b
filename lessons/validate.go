package lessons

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"oplab/internal/play"
	"oplab/internal/prose"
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

// validate finds the mistakes that a file of the right shape can still have.
func (f *file) validate(l *lesson) {
	f.require(1, "a lesson", "title", l.Title)
	if len(l.Steps) == 0 || slices.Contains(l.Steps, nil) {
		f.complain(1, "a lesson needs steps, and none may be empty")
		l.Steps = nil
	}
	steps := &ids{file: f}
	for _, step := range l.Steps {
		if !step.From.Empty() && !slices.Contains(steps.seen, step.From.Value) {
			f.complain(step.From.Line, "from is %q, which is not an earlier step", step.From.Value)
		}
		f.validateStep(l, step, steps.add(step.ID, "a step", step.Phase.Line, step.Text.Line))
	}
	f.packHomes(l)
}

func (f *file) validateStep(l *lesson, step *play.Step, line int) {
	f.require(line, "a step", "title", step.Title, "text", step.Text.Value, "phase", step.Phase.Value)
	f.oneOf(step.Phase, "phase", slices.Sorted(maps.Keys(play.Phases)))
	if len(step.Hints) > maxHints {
		f.complain(step.Hints[maxHints].Line, "a step has at most %d hints", maxHints)
	}
	if step.Show != nil {
		f.highlight(l.files, step.Show, line)
	}

	runnable := &ids{file: f, near: line}
	for _, button := range step.Buttons {
		f.require(runnable.add(button.ID, "a button", button.Run.Line), "a button", "label", button.Label, "run", button.Run.Value)
	}
	for _, goal := range step.Goals {
		f.require(cmp.Or(goal.Say.Line, goal.Check.Line, line), "a goal", "say", goal.Say.Value, "check", goal.Check.Value)
	}
	for _, note := range step.Notes {
		f.require(cmp.Or(note.When.Line, note.Say.Line, line), "a note", "when", note.When.Value, "say", note.Say.Value)
	}
	if len(step.Goals) > 0 && step.Solution.Empty() && step.Order == nil && step.Predict == nil && len(step.Buttons) == 0 {
		f.require(line, "a step with goals", "solution", "")
	}

	activities := 0
	if step.Sort != nil {
		activities++
		f.validateSort(step.Sort, line)
	}
	if step.Order != nil {
		activities++
		f.validateOrder(step.Order, runnable)
	}
	if step.Predict != nil {
		activities++
		f.validatePrediction(step.Predict, line)
	}
	if activities > 1 {
		f.complain(line, "a step has only one of sort, order and predict")
	}
	if activities > 0 && step.Lab != nil {
		f.complain(line, "a lab cannot have sort, order or predict")
	}
}

func (f *file) highlight(files fs.FS, show *play.Show, line int) {
	line = cmp.Or(show.File.Line, line)
	data, err := fs.ReadFile(files, show.File.Value)
	if err != nil {
		f.complain(line, "the lesson's folder has no file %q", show.File.Value)
		return
	}
	for _, mark := range show.Mark {
		if !strings.Contains(string(data), mark) {
			f.complain(line, "%s has no line with %q to mark", show.File.Value, mark)
		}
	}
	if show.Lines, err = prose.Highlight(string(data), show.Mark); err != nil {
		f.complain(line, "%v", err)
	}
}

func (f *file) validateSort(sort *play.Sort, line int) {
	if len(sort.Boxes) < 2 || len(sort.Cards) == 0 {
		f.complain(line, "a sort needs cards, and at least two boxes")
	}
	boxes, cards := &ids{file: f, near: line}, &ids{file: f, near: line}
	for _, box := range sort.Boxes {
		f.require(boxes.add(box.ID, "a box"), "a box", "title", box.Title)
		f.oneOf(box.Emblem, "emblem", play.Emblems)
	}
	for _, card := range sort.Cards {
		f.require(cards.add(card.ID, "a card", card.Box.Line), "a card", "text", card.Text, "box", card.Box.Value, "why", card.Why.Value)
		f.oneOf(card.Box, "box", boxes.seen)
	}
}

func (f *file) validateOrder(order *play.Order, runnable *ids) {
	var cards, start []string
	for _, card := range order.Cards {
		f.require(runnable.add(card.ID, "a card", card.Run.Line), "a card", "text", card.Text, "run", card.Run.Value)
		cards = append(cards, card.ID.Value)
	}
	line := runnable.near
	for _, id := range order.Start {
		start, line = append(start, id.Value), id.Line
	}
	if slices.Sort(cards); len(cards) < 2 || !slices.Equal(cards, slices.Sorted(slices.Values(start))) {
		f.complain(line, "an order needs at least two cards, and a start that lists each of them once")
	}
}

func (f *file) validatePrediction(prediction *play.Prediction, line int) {
	f.require(line, "a prediction", "run", prediction.Run.Value)
	options, right := &ids{file: f, near: line}, 0
	for _, option := range prediction.Options {
		f.require(options.add(option.ID, "an option", option.Say.Line), "an option",
			"say", option.Say.Value, "check", option.Check.Value, "feedback", option.Feedback.Value)
		if option.Right {
			right++
		}
	}
	if len(prediction.Options) < 2 || right != 1 {
		f.complain(line, "a prediction needs at least two options, exactly one of them right")
	}
}
