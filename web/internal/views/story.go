package views

import (
	"fmt"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/internal/text/prose"
)

// showsIntro reports whether the story begins with what the lesson teaches. The first step shows that list until the
// space is needed for the results of the learner's actions.
func (p Page) showsIntro() bool {
	if p.Widget != nil || p.Index != 0 || p.Lesson.Number == "" {
		return false
	}
	return len(p.Results) == 0 && p.Prediction == nil && (!p.Done || !p.Step.HasTask())
}

// showsTasks is false until a prediction has run, because the buttons and goals would reveal its answer.
func (p Page) showsTasks() bool { return p.Step.Predict == nil || p.Prediction.Ended() }

// isEditing reports whether the learner's work is in the editor: the lab provides a file and shows no command.
func (p Page) isEditing() bool {
	if p.Step.Lab == nil || len(p.Step.Lab.Files) == 0 {
		return false
	}
	return !slices.ContainsFunc(p.Step.Text.Code, func(c prose.Code) bool { return !c.Inline })
}

// goalsMet returns a count such as "1 of 3". It is empty in the exam, which does not show how a task is going.
func (p Page) goalsMet() string {
	if len(p.Goals) == 0 || p.Exam != nil {
		return ""
	}
	met := 0
	for _, goal := range p.Goals {
		if goal.Met {
			met++
		}
	}
	return fmt.Sprintf("%d of %d", met, len(p.Goals))
}

// undoTexts has, for each action that can be undone, a sentence on what the action did and the label of its button.
var undoTexts = map[string]struct{ did, label string }{
	play.Reset:    {"Reset gave you a new cluster.", "Undo"},
	play.Replay:   {"You did this step before.", "Show"},
	play.Continue: {"You had another cluster in this step.", "Show"},
	play.Redraw:   {"You changed to another case.", "Undo"},
	play.Solve:    {"The solution ran on a new cluster.", "Undo"},
	play.Commit:   {"The prediction ran on a new cluster.", "Undo"},
	play.Branch:   {"You went on from an earlier moment.", "Undo"},
	play.Undo:     {"You have other work in this step.", "Switch"},
}
