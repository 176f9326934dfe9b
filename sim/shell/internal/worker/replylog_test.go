package worker

import (
	"context"
	"errors"
	"strconv"
	"testing"

	"oplab/sim/shell/internal/link"
)

// recordingHost records each request, and replies with the number of requests so far.
type recordingHost struct{ requests []link.Request }

func (h *recordingHost) answer(_ context.Context, r link.Request) link.Reply {
	h.requests = append(h.requests, r)
	return link.Reply{Data: []byte(strconv.Itoa(len(h.requests)))}
}

func replyTo(t *testing.T, attempt *replay, r link.Request) string {
	t.Helper()
	get, err := attempt.answer(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(get().Data)
}

func TestARetriedLineRepeatsNoWrite(t *testing.T) {
	var host recordingHost
	log := newReplyLog(t.Context(), host.answer, nil)
	write := link.Request{Op: link.AppendFile, Name: "a"}
	replyTo(t, log.replay(), write)

	retry := log.replay()
	if got := replyTo(t, retry, write); got != "1" {
		t.Errorf("the repeated write got reply %s, want the logged reply 1", got)
	}
	if got := replyTo(t, retry, write); got != "2" {
		t.Errorf("the next write got reply %s, want the new reply 2", got)
	}
}

func TestARetriedLinePrintsOnlyNewOutput(t *testing.T) {
	var host recordingHost
	log := newReplyLog(t.Context(), host.answer, nil)
	replyTo(t, log.replay(), link.Request{Op: link.Print, Data: []byte("one ")})
	replyTo(t, log.replay(), link.Request{Op: link.Print, Data: []byte("one two")})

	if got := string(host.requests[1].Data); got != "two" {
		t.Errorf("the retry printed %q", got)
	}
}

func TestARetriedLineMayNotMakeADifferentWrite(t *testing.T) {
	var host recordingHost
	log := newReplyLog(t.Context(), host.answer, nil)
	replyTo(t, log.replay(), link.Request{Op: link.Remove, Name: "a"})

	if _, err := log.replay().answer(link.Request{Op: link.Remove, Name: "b"}); !errors.Is(err, errDiverged) {
		t.Errorf("got error %v", err)
	}
}

func TestTheLogIsDiscardedPastItsLimit(t *testing.T) {
	large := func(context.Context, link.Request) link.Reply { return link.Reply{Data: make([]byte, maxReplyLog)} }
	log := newReplyLog(t.Context(), large, nil)

	if got := replyTo(t, log.replay(), link.Request{Op: link.ReadFile, Name: "a"}); len(got) != maxReplyLog {
		t.Errorf("the reply has %d bytes", len(got))
	}
	if log.complete() {
		t.Error("the log still claims to have every reply")
	}
}
