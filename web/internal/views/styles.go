package views

import "github.com/a-h/templ"

// style is a stylesheet, with any further attributes of its link element.
type style struct {
	file       string
	attributes templ.Attributes
}

// smallScreens is the media query for screens on which the board and the story share the height.
const smallScreens = "(max-width: 899px), (max-width: 1199px) and (max-height: 1099px)"

// lessonStyles returns the stylesheets of a lesson's page. A later stylesheet overrides an earlier one.
func lessonStyles(p Page) []style {
	// static/js/wires.js updates this link's media attribute when the step changes.
	compact := templ.Attributes{"id": "compact", "media": smallScreens, "data-small": smallScreens}
	if p.Step.Lab != nil || p.Inspecting().Target != "" {
		compact["media"] = "all"
	}
	styles := []style{
		{file: "css/lesson.css"},
		{file: "css/cards.css"},
		{file: "css/tasks.css"},
		{file: "css/board.css"},
		{file: "css/board-compact.css", attributes: compact},
	}
	if p.Lesson.HasLab() {
		styles = append(styles,
			style{file: "bundles/xterm.css"},
			style{file: "css/lab.css"},
			style{file: "css/workspace.css"},
		)
	}
	styles = append(styles, style{file: "css/inspector.css"})
	if p.Exam != nil {
		styles = append(styles, style{file: "css/exam.css"})
	}
	switch {
	case p.Membership != nil:
		styles = append(styles, style{file: "css/class-bar.css"})
	case p.Kiosk != nil:
		styles = append(styles, style{file: "css/kiosk.css"})
	case p.Widget != nil:
		compact["media"] = "all"
		compact["data-small"] = "all"
		styles = append(styles,
			style{file: "css/board-columns.css", attributes: templ.Attributes{"media": "(min-width: 680px)"}},
			style{file: "css/widget.css"},
		)
	}
	return styles
}

// teacherBoardStyles returns the stylesheets of a teacher's page that shows a board. own is that page's stylesheet.
func teacherBoardStyles(own string) []style {
	return []style{
		{file: "css/lesson.css"},
		{file: "css/cards.css"},
		{file: "css/board.css"},
		{file: "css/board-compact.css"},
		{file: "css/board-columns.css", attributes: templ.Attributes{"media": "(min-width: 760px)"}},
		{file: "css/class.css"},
		{file: own},
	}
}
