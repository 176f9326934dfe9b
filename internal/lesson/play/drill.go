package play

// Drill is a fault that a teacher can cause in any learner's cluster.
type Drill struct {
	ID    string `yaml:"id"`
	Title string `yaml:"title"`
	// Symptom is all that the learner is told, and Repair is for the teacher.
	Symptom string `yaml:"symptom"`
	Repair  string `yaml:"repair"`
	// Needs is NeedsNodes or empty.
	Needs string `yaml:"needs"`
	Run   Script `yaml:"run"`
}

// NeedsNodes marks a drill that the buttons on the board's nodes can repair. Any other drill needs a terminal.
// A step that has those buttons lets the learner evict pods, so something in that step recreates pods.
const NeedsNodes = "nodes"

// RepairableIn reports whether a learner who is on a step has the tools to repair the fault.
func (d Drill) RepairableIn(step *Step) bool {
	switch {
	case step.Predict != nil || step.Order != nil || step.Control != nil:
		return false // These activities need the cluster as the step has prepared it.
	case len(step.Paused) > 0:
		return false // The controller that would do the repair may be off.
	}
	return step.Lab != nil || d.Needs == NeedsNodes && step.Board.Nodes && !step.Board.Hidden
}
