package engine

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
	"oplab/lessons/internal/engine/history"
	"oplab/lessons/internal/expr"
	"oplab/lessons/internal/home"
	"oplab/lessons/internal/save"
)

// runState is the data of a run that stays when the learner goes from one step to another.
type runState struct {
	lesson *Lesson
	home   *home.Home
	// finished holds the IDs of the steps that are done, and missed those whose prediction was wrong.
	finished, missed map[string]bool
	announcement     play.Announcement
	failure          play.Failure
	pace             play.Pace
	// replaced tells the terminals why the cluster was last replaced by another.
	replaced string
	// unwatched is true for a run that only builds a known start, and that no learner sees.
	unwatched bool
	// deferLines is true during [Run.Accept]. A step's line is then shown as running, but is not started.
	deferLines bool
}

// announce gives a sentence to screen readers.
func (s *runState) announce(text string) { s.announcement = s.announcement.With(text) }

// stepState is the data that the parts of a [stepRun] share.
type stepState struct {
	*runState
	variant  *Variant
	start    *Start
	progress *play.Progress

	cluster  liveCluster
	baseline baseline
	history  *history.History[resetPoint]

	// lastLine and lastReply give expressions their variables "failed", "output" and "reply".
	lastLine  lineResult
	lastReply string
}

// lineResult is the result of one of the step's lines, with that line's ID. The zero value means no line.
type lineResult struct {
	id     string
	result *play.Result
}

// resetPoint is what a reset discarded besides the cluster. Continuing from a moment before the reset restores it.
type resetPoint struct {
	progress save.Step
	baseline baseline
	fromSave bool
}

// recordMoment tells the history that the cluster may have changed.
func (s *stepState) recordMoment() { s.history.Record(s.cluster.Cluster) }

// variables returns the input for evaluating an expression on the step as it is now.
func (s *stepState) variables() expr.Variables {
	input := expr.Input{
		View:  s.cluster.view(),
		World: world{s},
		Done:  s.progress.Done,
		Order: activity.CardsToRun(s.progress),
		Reply: s.lastReply,
	}
	if result := s.lastLine.result; result != nil {
		input.Output = result.Printed()
		if result.Outcome == play.Failed {
			input.Failed = s.lastLine.id
		}
	}
	return input.Variables()
}

// world implements [expr.World].
type world struct{ step *stepState }

func (w world) May(user string, permission observe.Permission) (allowed bool) {
	w.step.cluster.Inspect(func(c observe.Cluster) { allowed = c.May(user, permission) })
	return allowed
}

func (w world) IsNew(resource schema.GroupResource, namespace, name string, uid types.UID) bool {
	return w.step.baseline.isNew(resource, namespace, name, uid)
}

func (w world) LearnerFile(name string) []byte {
	data, _ := w.step.home.ReadFile(name) // A missing file reads as empty.
	return data
}

func (w world) LessonFile(name string) ([]byte, bool) { return w.step.lesson.File(name) }

func (w world) ScratchAPI() (string, http.RoundTripper) {
	config := w.step.cluster.Snapshot().Fork().Config()
	return config.Host, config.Transport
}
