package views

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
)

// Page is one frame of a lesson.
type Page struct {
	play.Screen
	Clock live.Clock
	Board board.Board
	// At most one of these is set. With none, the page is the site's own.
	Seat   *class.Seat
	Kiosk  *Kiosk
	Widget *Widget
	// Shared is the link that this tab last made, or empty. SharedIsOld is true if the page has shown something else since.
	Shared      string
	SharedIsOld bool
	// ShareProblem says why the tab's last share failed, or is empty.
	ShareProblem string
	// projected is true of a board on one of the teacher's pages.
	projected bool
}

// NewPage lays out a screen.
func NewPage(screen play.Screen, clock live.Clock) Page {
	p := Page{Screen: screen, Clock: clock}
	if p.Step.Sort == nil && p.Exam == nil && !p.Step.Board.Hidden {
		p.Board = board.Build(screen)
	}
	return p
}

// Fragments returns the parts of the page that change. Each is one element with an id.
func (p Page) Fragments() []templ.Component {
	fragments := []templ.Component{top(p), story(p), actions(p), bench(p), past(p), inspector(p), narration(p), timebar(p)}
	switch {
	case p.Lesson.ID == play.ShowcaseID:
		return []templ.Component{bench(p), narration(p)}
	case p.Widget != nil:
		fragments = append(fragments[1:], widgetTop(p), widgetExit(p))
	case p.Seat != nil:
		fragments = append(fragments, ClassBar(p.Seat))
	}
	if p.Lesson.HasLab() {
		fragments = append(fragments, goalTally(p), coachAside(p))
	}
	if p.mayHaveOutlet() {
		fragments = append(fragments, outlet(p))
	}
	return fragments
}

// Address is the page to load in place of this one, if its session has ended.
func (p Page) Address() string {
	switch {
	case p.Kiosk != nil:
		return "/"
	case p.Widget != nil:
		return p.widgetURL()
	}
	return LessonURL(p.Lesson)
}

// Title is the document's title.
func (p Page) Title() string {
	if p.isPlayground() {
		return p.Lesson.Title + " · Operator Lab"
	}
	return p.Step.Title + " · " + p.Lesson.Title + " · Operator Lab"
}

func (p Page) position() string { return fmt.Sprintf("%d of %d", p.Index+1, len(p.Lesson.Steps)) }

// opensLesson is true of a lesson's first step, until the room is needed for what the learner has done.
func (p Page) opensLesson() bool {
	return p.Widget == nil && p.Index == 0 && p.Lesson.Number != "" && len(p.Results) == 0 && p.Prediction == nil && (!p.Done || !p.Step.HasTask())
}

func (p Page) isLast() bool { return p.Index == len(p.Lesson.Steps)-1 }

// activity names the step's type, for the styles.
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

// undoTexts says, for each action that can be undone, what it did and what its button is called.
var undoTexts = map[string]struct{ did, label string }{
	play.Reset:    {"Reset gave you a new cluster.", "Undo"},
	play.Replay:   {"You did this step before.", "Show"},
	play.Continue: {"You had another cluster in this step.", "Show"},
	play.Redraw:   {"You changed to another case.", "Undo"},
	play.Solve:    {"The solution ran on a new cluster.", "Undo"},
	play.Commit:   {"The prediction ran on a new cluster.", "Undo"},
	play.Branch:   {"You went on from an earlier moment.", "Undo"},
	play.Undo:     {"You have other work in this step.", "Switch"},
}

// stage is all the steps of one phase.
type stage struct {
	name string
	// step is where its tab leads: to its first step, or to the present one if that is among its own.
	step          int
	done, current bool
}

func (p Page) stages() (stages []stage) {
	for i, step := range p.Lesson.Steps {
		name := play.Phases[step.Phase.Value]
		at := slices.IndexFunc(stages, func(s stage) bool { return s.name == name })
		if at < 0 {
			at, stages = len(stages), append(stages, stage{name: name, step: i, done: true})
		}
		s := &stages[at]
		s.done, s.current = s.done && p.Finished[step.ID.Value], s.current || i == p.Index
		if i == p.Index {
			s.step = i
		}
	}
	return stages
}

// tasksOpen is false while a prediction hides the buttons and goals that would give it away.
func (p Page) tasksOpen() bool { return p.Step.Predict == nil || p.Prediction.Ended() }

func (p Page) cardsIn(box string) []play.SortCard {
	return slices.DeleteFunc(slices.Clone(p.Step.Sort.Cards), func(c play.SortCard) bool { return p.Placed[c.ID.Value] != box })
}

// remarksOnAMistake reports whether the coach is speaking of a card that is in the wrong box.
func (p Page) remarksOnAMistake() bool {
	sort := p.Step.Sort
	return sort != nil && slices.ContainsFunc(sort.Cards, func(c play.SortCard) bool {
		return c.Why.HTML == p.Feedback.HTML && p.Placed[c.ID.Value] != c.Box.Value
	})
}

func (p Page) sortTally() string {
	right := 0
	for _, card := range p.Step.Sort.Cards {
		if p.Placed[card.ID.Value] == card.Box.Value {
			right++
		}
	}
	return fmt.Sprintf("%d of %d right", right, len(p.Step.Sort.Cards))
}

// hasLongCards reports whether two cards would not fit side by side.
func hasLongCards(sort *play.Sort) bool {
	return slices.ContainsFunc(sort.Cards, func(c play.SortCard) bool {
		return len(c.Text) > 40 || slices.ContainsFunc(strings.Fields(c.Text), func(word string) bool { return len(word) > 15 })
	})
}

// cardNumber counts only the cards that will run.
func (p Page) cardNumber(at int) string {
	if p.LeftOut[p.Order[at]] {
		return ""
	}
	return fmt.Sprint(len(slices.DeleteFunc(slices.Clone(p.Order[:at+1]), func(id string) bool { return p.LeftOut[id] })), ". ")
}

// verdict is the state of a card or a button, in a word and a glyph.
type verdict struct{ class, icon, text string }

func verdictOf(result *play.Result, warning string) verdict {
	switch {
	case result == nil:
		return verdict{text: "Not run"}
	case result.Outcome == play.Running:
		return verdict{"running", "creating", "Running…"}
	case result.Outcome == play.Warned:
		return verdict{"warned", "warn", warning}
	case result.Outcome == play.Failed:
		return verdict{"failed", "x", "Failed"}
	}
	return verdict{"passed", "check", "Ran"}
}

// shownCard is the card whose output is open: the last to have run.
func (p Page) shownCard() string {
	if p.Step.Order == nil || p.Results[p.LastRun] == nil {
		return ""
	}
	return p.LastRun
}

// hasManyCards is true of an order that is too long to be seen whole with the coach below it.
func (p Page) hasManyCards() bool { return len(p.Order) > 5 }

// coachesOnCard is true when a long run has stopped at a card, which is then where the learner is looking.
func (p Page) coachesOnCard() bool {
	return p.hasManyCards() && p.shownCard() != "" && p.Results[p.LastRun].Outcome == play.Failed
}

// runMark changes whenever the running cards should be brought into view.
func (p Page) runMark() string {
	return when(!p.Done && !p.Stale && len(p.Results) > 0, fmt.Sprint(p.shownCard(), p.Busy))
}

// isTable reports whether output has columns, which wrapping would ruin.
func isTable(text string) bool { return tableGap.MatchString(text) }

var tableGap = regexp.MustCompile(`\A.*\S {3,}\S`)

func lines(script play.Script) []string { return strings.Split(strings.TrimSpace(script.Value), "\n") }

// when returns class if the condition holds, for templ's class lists and data attributes.
func when(condition bool, class string) string {
	if condition {
		return class
	}
	return ""
}
