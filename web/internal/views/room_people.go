package views

import (
	"fmt"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/classroom"
)

// progressText says how many learners have done what the teacher has set. It is empty if there is nothing to do.
func (r Room) progressText() string {
	hasVoted := func(p classroom.Person) bool { return p.Vote != "" }
	isDone := func(p classroom.Person) bool { return p.Present && p.Done && p.Step == r.Pace.Step }
	switch {
	case r.isPoll():
		return r.fraction(hasVoted) + " have voted"
	case r.Pace.Mode == classroom.Examining:
		return r.handedInText()
	case r.heldStep() != nil && r.heldStep().HasTask():
		return r.fraction(isDone) + " are done"
	}
	return ""
}

// fraction returns text such as "3 of 5". It counts the people who match, out of all who match or are present.
func (r Room) fraction(matches func(classroom.Person) bool) string {
	everyone := r.Where(func(p classroom.Person) bool { return p.Present || matches(p) })
	return fmt.Sprintf("%d of %d", len(r.Where(matches)), len(everyone))
}

// whereIs says where a person is, in a few words.
func (r Room) whereIs(p classroom.Person) string {
	switch {
	case p.Left:
		return "Left the class"
	case !p.Present:
		return "Away"
	case p.Lesson == play.ExamID:
		return "Exam, task " + p.Step
	case findStep(r.Course, p.Lesson, p.Step) == nil:
		return "Not in a lesson"
	case p.Lesson == play.PlaygroundID:
		return "Playground"
	}
	lesson := r.Course.Lesson(p.Lesson)
	return stepLabel(lesson, lesson.StepIndex(p.Step))
}

// statusText says how a person is doing, for the console's list of learners.
func (r Room) statusText(p classroom.Person) string {
	switch {
	case p.Stuck():
		return "Stuck"
	case p.Attempt != nil && p.Attempt.Working():
		return "Working"
	case p.Attempt != nil:
		return "Handed in"
	case !p.Present || p.Lesson == "" || strings.HasPrefix(p.Lesson, "_"):
		// Only a lesson that is in no chapter, such as the playground, has an id that starts with "_".
		return ""
	case r.Pace.Mode == classroom.Voting:
		return when(p.Vote != "", "Voted")
	case p.Done:
		return "Done"
	}
	return timeSince(p.Arrived)
}

// countIn returns how many people have a lesson open.
func (r Room) countIn(lesson *play.Lesson) int {
	return len(r.Where(func(p classroom.Person) bool { return p.Present && p.Lesson == lesson.ID }))
}

// phaseGroup is the people who are in one phase of a lesson. The projector shows each group as a column.
type phaseGroup struct {
	name   string
	people []classroom.Person
}

// phaseGroups sorts the people who are present by their phase. It leaves out a phase that nobody is in.
func (r Room) phaseGroups() []phaseGroup {
	groups := []phaseGroup{
		{name: "Waiting"},
		{name: "Problem"},
		{name: "Watch"},
		{name: "Try it"},
		{name: "Predict"},
		{name: "Recap"},
		{name: "Exam"},
	}
	for _, p := range r.Present() {
		name := "Waiting"
		if p.Lesson == play.ExamID {
			name = "Exam"
		} else if step := findStep(r.Course, p.Lesson, p.Step); step != nil {
			name = play.Phases[step.Phase.Value]
		}
		index := slices.IndexFunc(groups, func(g phaseGroup) bool { return g.name == name })
		group := &groups[max(0, index)] // A step with no phase counts as waiting.
		group.people = append(group.people, p)
	}
	return slices.DeleteFunc(groups, func(g phaseGroup) bool { return len(g.people) == 0 })
}

// namesOf lists up to limit people by name, and counts the rest.
func namesOf(people []classroom.Person, limit int) string {
	var names []string
	for _, p := range people[:min(len(people), limit)] {
		names = append(names, p.Name)
	}
	if len(people) > limit {
		names = append(names, fmt.Sprintf("%d more", len(people)-limit))
	}
	return words.And(names)
}

func stuckCount(n int) string {
	return fmt.Sprintf("%d %s stuck", n, ifElse(n == 1, "is", "are"))
}
