package engine

import (
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
)

// solver turns a step's solution into tasks.
type solver struct {
	*stepState
	activities *activity.Set
	goals      *goalChecker
}

// tasks solves the main activity, and then runs a script. If the script is empty, it presses the buttons instead.
// Questions at the top of the list of goals are answered before the script, and the other questions after it.
func (s solver) tasks(script play.Script) []activity.Task {
	tasks := s.activities.Solve()

	goals, i := s.variant.Goals, 0
	for ; i < len(goals) && goals[i].Asks(); i++ {
		tasks = append(tasks, s.answer(i, activity.MaxSolutionTries))
	}
	if script.Empty() {
		tasks = append(tasks, s.activities.SolveButtons()...)
	} else {
		tasks = append(tasks, activity.Task{Line: activity.Line{
			Title:   "The solution",
			Script:  script.Value,
			OnStart: func(result *play.Result) { s.progress.Solution = result },
		}})
	}
	for ; i < len(goals); i++ {
		if goals[i].Asks() {
			tasks = append(tasks, s.answer(i, activity.MaxSolutionTries))
		}
	}
	return tasks
}

// answer returns a task for the question at an index. The task waits until the question can be answered, runs the
// line that prints the answer, and then gives the answer.
func (s solver) answer(i, pausesLeft int) activity.Task {
	return activity.Task{Decide: func() []activity.Task {
		s.goals.check()
		switch {
		case !s.progress.Goals[i].Waiting:
			return []activity.Task{s.lookUp(i), s.reply(i)}
		case pausesLeft > 0:
			return []activity.Task{activity.Pause(), s.answer(i, pausesLeft-1)}
		}
		return nil
	}}
}

func (s solver) lookUp(i int) activity.Task {
	goal := s.variant.Goals[i]
	return activity.Task{Line: activity.Line{
		ID:      goal.ID.Value,
		Title:   "The look-up",
		Script:  goal.Lookup.Value,
		OnStart: func(result *play.Result) { s.progress.Goals[i].Lookup = result },
	}}
}

func (s solver) reply(i int) activity.Task {
	return activity.Task{Decide: func() []activity.Task {
		if answers := s.goals.rightAnswers(i); len(answers) > 0 {
			// If the answer is refused, the goal stays unmet, and package check reports that.
			_ = s.goals.reply(s.variant.Goals[i].ID.Value, answers[0])
		}
		return nil
	}}
}
