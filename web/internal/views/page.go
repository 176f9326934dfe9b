package views

import (
	"fmt"

	"github.com/a-h/templ"

	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
)

// Page is one frame of a lesson: all that its page shows at one moment.
type Page struct {
	play.Screen
	Controls controls.State
	Board    board.Board
	// KubernetesVersion is the version that the clusters simulate. The first step of a lesson shows it.
	KubernetesVersion string

	// At most one of Membership, Kiosk and Widget is set. If none is set, this is an ordinary page of the site.
	Membership *classroom.Membership
	Kiosk      *Kiosk
	Widget     *Widget

	// Shared is the latest share link that this tab has made, or empty.
	Shared string
	// SharedIsOld is true if the page has shown something else since that link was made.
	SharedIsOld bool
	// ShareProblem says why the tab's latest attempt to share failed. It is empty if there was no failure.
	ShareProblem string

	// forTeacher is true if the board is drawn on one of the teacher's pages, where nobody can act on it.
	forTeacher bool
}

// NewPage returns the page for a screen. It lays out the board if the step shows one.
func NewPage(screen play.Screen, state controls.State) Page {
	p := Page{Screen: screen, Controls: state}
	if p.Step.Sort == nil && p.Exam == nil && !p.Step.Board.Hidden {
		p.Board = board.Build(screen)
	}
	return p
}

// Fragments returns the parts of the page that change. Each is one element with an id.
func (p Page) Fragments() []templ.Component {
	if p.Lesson.ID == play.ShowcaseID {
		return []templ.Component{boardPane(p), narration(p)}
	}
	fragments := []templ.Component{
		topBar(p), story(p), actions(p), boardPane(p), pastBanner(p), inspector(p), narration(p), timebar(p),
	}
	switch {
	case p.Widget != nil:
		// A widget has its own top bar.
		fragments = append(fragments[1:], widgetTop(p), widgetExit(p))
	case p.Membership != nil:
		fragments = append(fragments, ClassBar(p.Membership))
	}
	if p.Lesson.HasLab() {
		fragments = append(fragments, goalCount(p), feedbackAside(p))
	}
	if p.canShare() {
		fragments = append(fragments, shareDialog(p))
	}
	return fragments
}

// Address returns the URL that the browser should load if the page's session has ended.
func (p Page) Address() string {
	switch {
	case p.Kiosk != nil:
		return "/"
	case p.Widget != nil:
		return widgetURL(p)
	}
	return LessonURL(p.Lesson)
}

// Title returns the document's title.
func (p Page) Title() string {
	if p.isPlayground() {
		return p.Lesson.Title + " · Operator Lab"
	}
	return p.Step.Title + " · " + p.Lesson.Title + " · Operator Lab"
}

// position returns the step's place in the lesson, such as "2 of 7".
func (p Page) position() string { return fmt.Sprintf("%d of %d", p.Index+1, len(p.Lesson.Steps)) }

func (p Page) isLast() bool { return p.Index == len(p.Lesson.Steps)-1 }

func (p Page) isPlayground() bool {
	return p.Lesson.ID == play.PlaygroundID || p.Lesson.ID == play.SandboxID
}

func (p Page) isVoting() bool {
	return p.Membership != nil && p.Membership.Pace.Mode == classroom.Voting
}

// canInspect reports whether the learner can open the inspector.
func (p Page) canInspect() bool { return p.MayInspect && !p.forTeacher }

// canShare reports whether the learner may connect their own tools to the lesson's cluster, share it or download it.
func (p Page) canShare() bool {
	return p.Lesson.HasLab() && p.Exam == nil && p.Kiosk == nil && p.Widget == nil
}

// canContinue reports whether the learner may go to the next step, or to the lesson's ending.
func (p Page) canContinue() bool {
	if p.Widget != nil {
		return !p.Widget.OneStep && !p.isLast()
	}
	return p.Membership == nil || !p.Membership.Pace.Held()
}

// activity returns the step's type, which the stylesheets use as a class name.
func (p Page) activity() string {
	switch step := p.Step; {
	case step.Sort != nil:
		return "sort"
	case step.Order != nil:
		return "order"
	case step.Predict != nil:
		return "predict"
	case step.Control != nil:
		return "control"
	case step.Lab != nil:
		return "lab"
	}
	return "plain"
}

// examID identifies the learner's attempt at the exam, so that the browser does not carry unsaved text from one
// attempt to the next. It is empty in a lesson.
func (p Page) examID() string {
	if p.Exam == nil {
		return ""
	}
	return fmt.Sprint(p.Exam.Started.UnixMilli())
}
