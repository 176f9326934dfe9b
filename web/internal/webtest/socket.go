package webtest

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"oplab/internal/lesson/play"
	"oplab/web/internal/protocol"
	"oplab/web/internal/terminals"
	"oplab/web/internal/views"
)

// Socket is a live page's connection to the server.
type Socket struct {
	*websocket.Conn
	// Step is the id of the step that the socket's intents are for.
	Step string

	t testing.TB
}

// WriteJSON sends a message.
func (s Socket) WriteJSON(message any) {
	s.t.Helper()
	Must(s.t, wsjson.Write(s.t.Context(), s.Conn, message))
}

// Send sends an intent.
func (s Socket) Send(do, item string) {
	s.t.Helper()
	s.WriteJSON(play.Intent{Do: do, Step: s.Step, Item: item})
}

// Reply answers a goal's question.
func (s Socket) Reply(goal, text string) {
	s.t.Helper()
	s.WriteJSON(play.Intent{Do: play.Reply, Step: s.Step, Item: goal, To: text})
}

// Await reads updates until one of them contains a text, and returns all the text of that update.
// An update that sends the browser to another page contains "load " followed by the path of that page.
func (s Socket) Await(text string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Timeout)
	defer cancel()
	var last string
	for {
		var next protocol.Update
		if err := wsjson.Read(ctx, s.Conn, &next); err != nil {
			s.t.Fatalf("waiting for %q: %v\nThe last update was:\n%.2000s", text, err, last)
		}
		last = strings.Join(append(next.Fragments, next.URL, next.Say, next.Notice, "load "+next.Load), "\n")
		if strings.Contains(last, text) {
			return last
		}
	}
}

// Drain discards updates until the socket is closed.
func (s Socket) Drain() {
	for {
		if _, _, err := s.Read(s.t.Context()); err != nil {
			return
		}
	}
}

// Start runs a line in the first terminal, and does not wait for the line to end.
func (s Socket) Start(line string) {
	s.t.Helper()
	s.WriteJSON(protocol.Message{Terminals: &terminals.Intent{Do: "enter", Terminal: 1, Text: line, Columns: 500}})
}

// Enter runs a line in the first terminal, and returns what the line prints.
func (s Socket) Enter(line string) string {
	s.t.Helper()
	s.Start(line)
	return s.AwaitOutput("$ " + line + "\n")
}

var colourCodes = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// AwaitOutput returns what the first terminal shows between a text and the next prompt.
func (s Socket) AwaitOutput(text string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Timeout)
	defer cancel()
	var shown string
	for {
		var next protocol.Update
		if err := wsjson.Read(ctx, s.Conn, &next); err != nil {
			s.t.Fatalf("waiting for %q, it printed %q, and then: %v", text, shown, err)
		}
		if next.Terminals == nil {
			continue
		}
		first := next.Terminals.Terminals[0]
		shown += first.Text
		_, output, found := strings.Cut(colourCodes.ReplaceAllString(shown, ""), text)
		if found && first.Prompt != "" {
			return output
		}
	}
}

// Share shares the page's cluster, and returns the path that opens the copy.
func (s Socket) Share() string {
	s.t.Helper()
	s.Send(views.Share, "")
	return Find(s.t, s.Await("/shared/"), `/shared/\w+`)
}

// HandIn ends an exam, and waits until the page is sent to the report.
func (s Socket) HandIn() {
	s.t.Helper()
	s.Send(play.HandIn, "")
	s.Await("load " + views.ReportURL)
}
