package views

import (
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
)

// Drills returns the drills that a learner could repair on at least one of the steps where the class may be now.
func (r Room) Drills() []play.Drill {
	var steps []*play.Step
	switch {
	case r.Pace.Mode == classroom.SelfPaced:
		for _, lesson := range offeredLessons(r.Course, r.Lessons) {
			steps = append(steps, lesson.Steps...)
		}
	case r.heldStep() != nil:
		steps = append(steps, r.heldStep())
	}
	return slices.DeleteFunc(slices.Clone(r.Course.Drills), func(drill play.Drill) bool {
		return !slices.ContainsFunc(steps, drill.RepairableIn)
	})
}

// WhyNoDrill explains why Drills leaves out a drill.
func (r Room) WhyNoDrill() string {
	if r.Pace.Mode == classroom.Examining || r.Pace.Mode == classroom.Voting {
		return "A drill must wait until the exam or the vote is over."
	}
	return "Learners could not repair a drill where they are now. A step with a terminal allows every drill."
}
