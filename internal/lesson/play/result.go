package play

import (
	"slices"
	"strings"
)

// Outcome is how a shell line has gone.
type Outcome string

// The outcomes.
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

// Ended reports whether there was a run and it is over.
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

// RootCause returns the root cause in an error's text: Go wraps errors from left to right.
func RootCause(stderr string) string {
	// A list of errors starts on the line after a colon.
	line, _, _ := strings.Cut(strings.Replace(strings.TrimSpace(stderr), ": \n* ", ": ", 1), "\n")
	causes := strings.Split(line, ": ")
	return causes[len(causes)-1]
}

// Output is a stretch of a transcript.
type Output struct {
	Text   string `json:"text"`
	Stream Stream `json:"stream"`
}

// Stream says where output came from.
type Stream string

// The streams. Typed is a statement of the line itself.
const (
	Typed  Stream = "typed"
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)
