package views

import (
	"regexp"
	"strings"

	"oplab/internal/lesson/play"
)

// status is how a state is shown: a CSS class, an icon and a few words. The class and the icon may be empty.
type status struct{ class, icon, text string }

// statusOf returns the status of a card or a button. warning is the text for a failure that did not stop the run.
func statusOf(result *play.Result, warning string) status {
	switch {
	case result == nil:
		return status{text: "Not run"}
	case result.Outcome == play.Running:
		return status{class: "running", icon: "creating", text: "Running…"}
	case result.Outcome == play.Warned:
		return status{class: "warned", icon: "warn", text: warning}
	case result.Outcome == play.Failed:
		return status{class: "failed", icon: "x", text: "Failed"}
	}
	return status{class: "passed", icon: "check", text: "Ran"}
}

// tableHeader matches text whose first line has three or more spaces between two words.
var tableHeader = regexp.MustCompile(`\A.*\S {3,}\S`)

// isTable reports whether output has columns. Such output is hard to read if its lines wrap.
func isTable(text string) bool { return tableHeader.MatchString(text) }

func scriptLines(script play.Script) []string {
	return strings.Split(strings.TrimSpace(script.Value), "\n")
}
