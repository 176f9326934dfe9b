package play

import (
	"slices"
	"strings"
)

// Outcome says whether a shell line is still running, and if not, how it ended.
type Outcome string

// These are the outcomes.
const (
	Running Outcome = "running"
	Passed  Outcome = "passed"
	// Warned is a failure that does not stop the cards after it.
	Warned Outcome = "warned"
	Failed Outcome = "failed"
)

// Result is one run of a shell line.
type Result struct {
	Outcome Outcome  `json:"outcome"`
	Output  []Output `json:"output"`
}

// Ended reports whether the line has ended. It is false for a nil result, which means that the line has not run.
func (r *Result) Ended() bool { return r != nil && r.Outcome != Running }

// Printed returns all that the line wrote to either stream.
func (r *Result) Printed() string {
	var text strings.Builder
	for _, part := range r.Output {
		if part.Stream != Typed {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// RootCause returns the root cause in a failed line's last error.
func (r *Result) RootCause() string {
	for _, part := range slices.Backward(r.Output) {
		if part.Stream == Stderr {
			return RootCause(part.Text)
		}
	}
	return "it printed no error"
}

// RootCause returns the root cause in an error's text. That is its last part, because Go wraps errors from the left.
func RootCause(stderr string) string {
	// A list of errors starts on the line after a colon.
	line, _, _ := strings.Cut(strings.Replace(strings.TrimSpace(stderr), ": \n* ", ": ", 1), "\n")
	causes := strings.Split(line, ": ")
	return causes[len(causes)-1]
}

// Output is a piece of a line's transcript.
type Output struct {
	Text   string `json:"text"`
	Stream Stream `json:"stream"`
}

// Stream says where output came from.
type Stream string

// These are the streams. Typed holds the statements of the line itself.
const (
	Typed  Stream = "typed"
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)
