package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/watch"
)

func text(s string) Piece { return func() []byte { return []byte(s) } }

func begin(request context.Context) *Stream {
	_, response := NewResponse(request, nil)
	return response.Begin()
}

func TestAPieceIsEncodedOnlyWhenTheClientReads(t *testing.T) {
	s := begin(t.Context())
	encoded := false
	s.Enqueue(1, func() []byte {
		encoded = true
		return []byte("a")
	})
	s.Enqueue(1, text("b"))
	if encoded {
		t.Error("the piece was encoded before the client read it")
	}
	if data, err := s.Pending(); string(data) != "ab" || err != nil {
		t.Errorf("Pending returned %q and %v, want ab", data, err)
	}
	if data, err := s.Pending(); len(data) != 0 || err != nil {
		t.Errorf("the second Pending returned %q and %v, want nothing", data, err)
	}
}

func TestAClientThatFallsTooFarBehindGetsTheQueuedPiecesAndThenTheEnd(t *testing.T) {
	s := begin(t.Context())
	s.Enqueue(maxQueuedBytes, text("fits"))
	s.Enqueue(1, text("does not fit"))
	if s.Open() {
		t.Error("the stream is still open")
	}
	if data, err := io.ReadAll(s); string(data) != "fits" || err != nil {
		t.Errorf("read %q and %v, want fits", data, err)
	}
}

func TestAWaitingReadReturns(t *testing.T) {
	for _, test := range []struct {
		name    string
		wake    func(*Stream, context.CancelFunc)
		want    string
		wantErr error
	}{
		{"after a piece", func(s *Stream, _ context.CancelFunc) { s.Enqueue(1, text("a")) }, "a", nil},
		{"after Close", func(s *Stream, _ context.CancelFunc) { _ = s.Close() }, "", io.EOF},
		{"when the client leaves", func(_ *Stream, leave context.CancelFunc) { leave() }, "", context.Canceled},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				request, leave := context.WithCancel(t.Context())
				defer leave()
				s := begin(request)
				go func() {
					synctest.Wait() // This returns when Read is blocked.
					test.wake(s, leave)
				}()
				buffer := make([]byte, 8)
				n, err := s.Read(buffer)
				if string(buffer[:n]) != test.want || !errors.Is(err, test.wantErr) {
					t.Errorf("read %q and %v, want %q and %v", buffer[:n], err, test.want, test.wantErr)
				}
			})
		})
	}
}

// The test's bubble also fails if the loop's goroutine is still running at the end.
func TestEncodeUsesTheWatchLoopUntilTheStreamIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, response := NewResponse(t.Context(), nil)
		response.Begin()
		events := response.Watcher().ResultChan()
		body := response.Finish(func() {
			for {
				response.Flush()
				select {
				case event := <-events:
					_, _ = fmt.Fprintln(response, event.Type)
				case <-ctx.Done():
					return
				}
			}
		})
		if frame := response.Encode(watch.Event{Type: watch.Added}); string(frame) != "ADDED\n" {
			t.Errorf("the frame is %q", frame)
		}
		_ = body.Close()
		synctest.Wait()
		if frame := response.Encode(watch.Event{Type: watch.Deleted}); frame != nil {
			t.Errorf("after Close, the frame is %q", frame)
		}
	})
}
