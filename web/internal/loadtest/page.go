package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"oplab/web/internal/terminals"
)

// updateTimeout is how long a learner waits for an update before that counts as an error.
const updateTimeout = 30 * time.Second

// page is a step that is open, with its socket.
type page struct {
	conn *websocket.Conn
	// drawn receives a value when the page has been updated.
	drawn chan struct{}
	// printed receives a value when the first terminal has been updated.
	printed chan struct{}
	// failed receives the reason why the socket ended, or the text of a notice from the server.
	failed chan error
	// running is true while a line runs in the first terminal.
	running atomic.Bool
	// onPrompt, if it is set, is called once, when the first terminal next returns to its prompt.
	onPrompt atomic.Pointer[func()]
}

// openPage starts to read a socket, and returns after its first update.
func openPage(ctx context.Context, conn *websocket.Conn) (*page, error) {
	p := &page{
		conn:    conn,
		drawn:   make(chan struct{}, 1),
		printed: make(chan struct{}, 1),
		failed:  make(chan error, 1),
	}
	go p.read()
	return p, p.await(ctx, p.drawn)
}

// trySend drops the value if the channel is full.
func trySend[T any](to chan T, value T) {
	select {
	case to <- value:
	default:
	}
}

// read handles updates until the socket ends. It decodes no fragments, so that the server gets more of the CPU.
func (p *page) read() {
	lastRunning := ""
	for {
		_, data, err := p.conn.Read(context.Background())
		var update struct {
			Notice    string            `json:"notice"`
			Terminals *terminals.Update `json:"terminals"`
		}
		if err == nil && !bytes.HasPrefix(data, []byte(`{"fragments"`)) {
			err = json.Unmarshal(data, &update)
		}
		switch {
		case err != nil:
			trySend(p.failed, err)
			return
		case update.Notice != "":
			trySend(p.failed, errors.New(update.Notice))
		case update.Terminals == nil:
			trySend(p.drawn, struct{}{})
		default:
			if first := update.Terminals.Terminals[0]; first.Text != "" || first.Running != lastRunning {
				lastRunning = first.Running
				p.terminalChanged(first.Running != "")
			}
		}
	}
}

func (p *page) terminalChanged(running bool) {
	p.running.Store(running)
	if !running {
		if call := p.onPrompt.Swap(nil); call != nil {
			(*call)()
		}
	}
	trySend(p.printed, struct{}{})
}

// await waits for a value from updated, which is p.drawn or p.printed.
func (p *page) await(ctx context.Context, updated chan struct{}) error {
	select {
	case <-updated:
		return nil
	case err := <-p.failed:
		return err
	case <-time.After(updateTimeout):
		return errors.New("no update came")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// post sends messages, and does not wait for an answer.
func (p *page) post(ctx context.Context, messages ...message) error {
	for _, m := range messages {
		if err := wsjson.Write(ctx, p.conn, m); err != nil {
			return err
		}
	}
	return nil
}

// roundTrip sends a message. It returns when the server has handled the message and the page has had an update.
func (p *page) roundTrip(ctx context.Context, m message) error {
	updated := p.drawn
	if m.Terminals != nil {
		updated = p.printed
	}
	// Discard any update from before the message.
	select {
	case <-updated:
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, updateTimeout)
	defer cancel()
	// The server reads a socket in order, so its answer to the ping shows that it has handled the message.
	if err := errors.Join(p.post(ctx, m), p.conn.Ping(ctx)); err != nil {
		return err
	}
	return p.await(ctx, updated)
}
