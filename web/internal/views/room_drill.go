package views

import (
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
)

// Drills returns those that a learner could repair on some step where the room may be now.
func (r Room) Drills() []play.Drill {
	var steps []*play.Step
	switch {
	case r.Pace.Mode == class.Roaming:
		for _, lesson := range offered(r.Course, r.Lessons) {
			steps = append(steps, lesson.Steps...)
		}
	case r.step() != nil:
		steps = append(steps, r.step())
	}
	return slices.DeleteFunc(slices.Clone(r.Course.Drills), func(drill play.Drill) bool {
		return !slices.ContainsFunc(steps, drill.RepairableIn)
	})
}

// WhyNoDrill explains why Drills leaves out a drill.
func (r Room) WhyNoDrill() string {
	if r.Pace.Mode == class.Examining || r.Pace.Mode == class.Voting {
		return "A drill must wait until the exam or the vote is over."
	}
	return "Learners could not repair a drill where they are now. A step with a terminal allows every drill."
}
