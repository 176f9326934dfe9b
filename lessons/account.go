package lessons

import (
	"fmt"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
)

// account says what has run in a step and how its goals stand, for an author.
func account(r *run) string {
	var text strings.Builder
	p, variables := r.progress, r.variables()
	text.WriteString(typescript(p.Prediction))
	ids := runnableIDs(r.step())
	slices.SortStableFunc(ids, func(a, b string) int { return slices.Index(p.Order, a) - slices.Index(p.Order, b) })
	for _, id := range ids {
		text.WriteString(typescript(p.Results[id]))
	}
	if r.last.id == roundID {
		text.WriteString(typescript(r.last.result))
	}
	text.WriteString(typescript(p.Solution))
	for i, goal := range r.step().Goals {
		state := p.Goals[i]
		text.WriteString(typescript(state.Lookup))
		fmt.Fprintf(&text, "[%s] %s", map[bool]string{true: "x", false: " "}[state.Met], goal.Say.Plain)
		check := goal.Check.Expression
		if goal.Asks() {
			check = goal.Answer.Expression
		}
		for _, detail := range []string{state.Reply, state.Sees} {
			if detail != "" {
				fmt.Fprintf(&text, " (%s)", detail)
			}
		}
		if _, err := check.Eval(variables); err != nil && !state.Met {
			fmt.Fprintf(&text, " [%v]", err)
		}
		text.WriteString("\n")
	}
	if p.Feedback != nil {
		fmt.Fprintf(&text, "> %s\n", p.Feedback.Plain)
	}
	return text.String()
}

// typescript is a line as a terminal would have shown it. The result may be nil.
func typescript(result *play.Result) string {
	if result == nil {
		return ""
	}
	var text strings.Builder
	for _, part := range result.Output {
		if part.Stream == play.Typed {
			text.WriteString("$ ")
		}
		text.WriteString(strings.TrimSuffix(part.Text, "\n") + "\n")
	}
	if !result.Ended() {
		text.WriteString("(still running)\n")
	}
	return text.String()
}

// tail indents the last lines of some output, to go under a message.
func tail(output string) string {
	const kept = 15
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	return "    " + strings.Join(lines[max(0, len(lines)-kept):], "\n    ")
}
