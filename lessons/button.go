package lessons

import (
	"slices"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

func (r *run) press(id string) error {
	step := r.step()
	i := slices.IndexFunc(step.Buttons, func(b play.Button) bool { return b.ID.Value == id })
	switch {
	case i < 0:
		return noSuch("button", id)
	case r.progress.Busy:
		return errBusy
	case r.predicting():
		return errPredict
	}
	r.planButton(step.Buttons[i])
	return nil
}

func (r *run) planButton(button play.Button) {
	id := button.ID.Value
	r.plan = append(r.plan, func() {
		r.resumeIf(button.Resumes)
		r.progress.Results[id] = r.runLine(id, button.Label, button.Run, nil)
	})
}

func (r *run) resumeIf(wanted bool) {
	if wanted {
		r.cluster.Control(func(c observe.Control) { c.Pause(nil) })
	}
}

// flip turns a switch the other way from how the cluster has it.
func (r *run) flip(id string) error {
	switches := r.step().Switches
	i := slices.IndexFunc(switches, func(s play.Switch) bool { return s.ID.Value == id })
	switch {
	case i < 0:
		return noSuch("switch", id)
	case r.progress.Busy:
		return errBusy
	case r.predicting():
		return errPredict
	}
	line := switches[i].TurnOn
	if r.progress.On[id] {
		line = switches[i].TurnOff
	}
	r.plan = append(r.plan, func() {
		r.progress.LastRun, r.progress.Results[id] = id, r.runLine(id, switches[i].Label, line, nil)
	})
	return nil
}
