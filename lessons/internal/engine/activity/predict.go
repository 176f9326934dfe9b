package activity

import (
	"errors"

	"oplab/internal/lesson/play"
)

// PredictionID is the ID of a prediction's shell line.
const PredictionID = "prediction"

var errNoChoice = errors.New("Choose an answer first.")

// prediction has the learner choose what a shell line will lead to, and then runs the line. The right answer has been
// checked only for the step's known start. The line therefore runs from there, and the cluster is locked until it ends.
type prediction struct {
	none
	Env
}

func (p *prediction) Handle(intent play.Intent) (Effect, error) {
	switch intent.Do {
	case play.Choose:
		return Effect{}, p.choose(intent.Item)
	case play.Commit:
		return p.commit()
	}
	return p.none.Handle(intent)
}

func (p *prediction) choose(id string) error {
	switch {
	case p.Step.Predict.Option(id) == nil:
		return NotFound("option", id)
	case p.Progress.Prediction != nil:
		return errors.New("You have already committed. Reset the step to choose again.")
	}
	p.Progress.Choice = id
	return nil
}

func (p *prediction) commit() (Effect, error) {
	switch {
	case p.Progress.Choice == "":
		return Effect{}, errNoChoice
	case p.Progress.Prediction != nil:
		return Effect{}, errors.New("You have already committed. Reset the step to run it again.")
	}
	return Effect{Missed: !p.chosen().Right, ResetKubeconfig: true, Restart: true, Tasks: p.tasks()}, nil
}

func (p *prediction) chosen() *play.Option { return p.Step.Predict.Option(p.Progress.Choice) }

func (p *prediction) tasks() []Task {
	return []Task{{Line: Line{
		ID:                 PredictionID,
		Title:              "The prediction",
		Script:             p.Step.Predict.Run.Value,
		ResumesControllers: p.Step.Predict.Resumes,
		OnStart:            func(result *play.Result) { p.Progress.Prediction = result },
	}}}
}

func (p *prediction) Solve() []Task {
	p.Progress.Choice = p.Step.Predict.Right().ID.Value
	return p.tasks()
}

func (p *prediction) Restore(saved *play.Progress) {
	if p.Step.Predict.Option(saved.Choice) != nil {
		p.Progress.Choice = saved.Choice
		p.Progress.Prediction = saved.Prediction
	}
}

func (p *prediction) Status() Status {
	if !p.Progress.Prediction.Ended() {
		return Status{Locked: true, RunsFromStart: true, NoBranching: true}
	}
	return Status{Complete: true, Feedback: &p.chosen().Feedback, NoBranching: true}
}
