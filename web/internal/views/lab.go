package views

import (
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"oplab/internal/lesson/play"
	"oplab/internal/text/prose"
)

// smallScreens are those on which the board shares the height with the story.
const smallScreens = "(max-width: 899px), (max-width: 1199px) and (max-height: 1099px)"

func (p Page) isPlayground() bool {
	return p.Lesson.ID == play.PlaygroundID || p.Lesson.ID == play.SandboxID
}

// isEditing is true of a lab that hands over a file and shows no command, so that its work is in the editor.
func (p Page) isEditing() bool {
	return p.Step.Lab != nil && len(p.Step.Lab.Files) > 0 && !slices.ContainsFunc(p.Step.Text.Code, func(c prose.Code) bool { return !c.Inline })
}

func (p Page) styles() []style {
	// static/js/wires.js keeps this link's media right as the steps change.
	compact := templ.Attributes{"id": "compact", "media": smallScreens, "data-small": smallScreens}
	if p.Step.Lab != nil || p.Inspecting().Target != "" {
		compact["media"] = "all"
	}
	styles := []style{{file: "css/lesson.css"}, {file: "css/cards.css"}, {file: "css/tasks.css"}, {file: "css/board.css"}, {"css/board-compact.css", compact}}
	if p.Lesson.HasLab() {
		styles = append(styles, style{file: "bundles/xterm.css"}, style{file: "css/lab.css"}, style{file: "css/desk.css"})
	}
	if styles = append(styles, style{file: "css/inspector.css"}); p.Exam != nil {
		styles = append(styles, style{file: "css/exam.css"})
	}
	switch {
	case p.Seat != nil:
		styles = append(styles, style{file: "css/class-bar.css"})
	case p.Kiosk != nil:
		styles = append(styles, style{file: "css/kiosk.css"})
	case p.Widget != nil:
		compact["media"], compact["data-small"] = "all", "all"
		styles = append(styles, style{"css/board-columns.css", templ.Attributes{"media": "(min-width: 680px)"}}, style{file: "css/widget.css"})
	}
	return styles
}

// benchKind is the activity, for the board's styles. A lab's board is a narrow column only where it stands beside the desk.
func (p Page) benchKind() string {
	return when(p.Widget == nil && !p.projected || p.Step.Lab == nil, p.activity())
}

// scripts lists the modules that the page is about to import.
func (p Page) scripts() []string {
	if p.Step.Lab == nil || p.Widget != nil {
		return assetNames("js/*.js")
	}
	return slices.Concat(assetNames("js/*.js"), assetNames("js/lab/*.js"), assetNames("bundles/*.js"))
}

// sittingID tells one sitting of the exam from the next, so that unsaved text does not pass between them. It is empty in a lesson.
func (p Page) sittingID() string {
	if p.Exam == nil {
		return ""
	}
	return fmt.Sprint(p.Exam.Started.UnixMilli())
}

func (p Page) goalsMet() string {
	if len(p.Goals) == 0 || p.Exam != nil {
		return ""
	}
	unmet := slices.DeleteFunc(slices.Clone(p.Goals), func(g play.GoalState) bool { return g.Met })
	return fmt.Sprintf("%d of %d", len(p.Goals)-len(unmet), len(p.Goals))
}

// touchKeys are those that a phone's keyboard lacks. The names are static/js/lab/line.js's.
var touchKeys = []struct{ name, shown, spoken string }{
	{"Tab", "Tab", "Tab"}, {"Ctrl-c", "^C", "Control C"}, {"Ctrl-d", "^D", "Control D"}, {"Ctrl-r", "^R", "Control R"},
	{"ArrowUp", "↑", "Up"}, {"ArrowDown", "↓", "Down"}, {"Ctrl-b", "←", "Left"}, {"Ctrl-f", "→", "Right"},
}
