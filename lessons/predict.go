package lessons

import (
	"errors"

	"oplab/internal/lesson/play"
)

// predictionID is what an expression finds in failed, if the prediction's line has.
const predictionID = "prediction"

// predicting is true until a step's prediction has run. Its answer holds only of an untouched cluster.
func (r *run) predicting() bool { return r.step().Predict != nil && !r.progress.Prediction.Ended() }

func (r *run) choose(id string) error {
	prediction := r.step().Predict
	switch {
	case prediction == nil || prediction.Option(id) == nil:
		return noSuch("option", id)
	case r.progress.Prediction != nil:
		return errors.New("You have already committed. Reset the step to choose again.")
	}
	r.progress.Choice = id
	return nil
}

// commit runs the prediction from the known start, since that is where its answer was proved.
func (r *run) commit() error {
	switch {
	case r.progress.Choice == "":
		return errors.New("Choose an answer first.")
	case r.progress.Prediction != nil:
		return errors.New("You have already committed. Reset the step to run it again.")
	}
	if !r.step().Predict.Option(r.progress.Choice).Right {
		r.missed[r.step().ID.Value] = true
	}
	start := func() error {
		r.setKubeconfigAside()
		r.restart()
		r.planPrediction()
		return nil
	}
	if r.step().Lab == nil || !r.wrote() {
		return start()
	}
	return r.replacing(play.Commit, start)
}

func (r *run) planPrediction() {
	r.plan = append(r.plan, func() {
		r.resumeIf(r.step().Predict.Resumes)
		r.progress.Prediction = r.runLine(predictionID, "The prediction", r.step().Predict.Run, nil)
	})
}
