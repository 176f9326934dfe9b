package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"oplab/internal/lesson/play"
	"oplab/web/internal/desk"
	"oplab/web/internal/views"
)

// patience is how long a learner waits for an update before that counts as an error.
const patience = 30 * time.Second

// browser has a learner's cookie and address.
type browser struct {
	site   string
	client *http.Client
	header http.Header
}

func newBrowser(site string, number int) browser {
	jar, _ := cookiejar.New(nil) // It has no errors.
	address := fmt.Sprintf("198.18.%d.%d", number>>8&0xff, number&0xff)
	return browser{site, &http.Client{Jar: jar, Transport: &http.Transport{}}, http.Header{"X-Forwarded-For": {address}}}
}

// message is what a page sends.
type message struct {
	play.Intent
	Desk *desk.Intent `json:"desk,omitempty"`
}

func typed(terminal int, line string) message {
	return message{Desk: &desk.Intent{Do: "enter", Terminal: terminal, Text: line}}
}

// page is a step that is open, with its socket.
type page struct {
	conn *websocket.Conn
	// drawn and printed ring for an update of the page, and of its first terminal. failed has why the socket ended, or a notice.
	drawn, printed chan struct{}
	failed         chan error
	// running is true while a line runs in the first terminal.
	running atomic.Bool
	// prompted, once it is set, is called at the next prompt there.
	prompted atomic.Pointer[func()]
}

// dial opens a step as a browser would, less the files that it would have cached.
func (b browser) dial(ctx context.Context, at place) (*websocket.Conn, error) {
	if _, err := fetch(ctx, b.client, b.site+views.StepURL(at.lesson, at.step), b.header); err != nil {
		return nil, err
	}
	return b.connect(ctx, at)
}

func (b browser) connect(ctx context.Context, at place) (*websocket.Conn, error) {
	conn, _, err := websocket.Dial(ctx, b.site+"/live/"+at.lesson.ID+"/"+at.lesson.Steps[at.step].ID.Value, //nolint:bodyclose // Dial owns the body.
		&websocket.DialOptions{HTTPClient: b.client, HTTPHeader: b.header, CompressionMode: websocket.CompressionNoContextTakeover})
	if err == nil {
		conn.SetReadLimit(-1)
	}
	return conn, err
}

// follow reads a socket from now on, and returns once its first update has come.
func follow(ctx context.Context, conn *websocket.Conn) (*page, error) {
	p := &page{conn: conn, drawn: make(chan struct{}, 1), printed: make(chan struct{}, 1), failed: make(chan error, 1)}
	go p.read()
	return p, p.await(ctx, p.drawn)
}

func offer[T any](to chan T, value T) {
	select {
	case to <- value:
	default:
	}
}

// read decodes no fragments, so that the driver leaves the CPU to the server.
func (p *page) read() {
	for terminal := (desk.TerminalUpdate{}); ; {
		_, data, err := p.conn.Read(context.Background())
		var update struct {
			Notice string
			Desk   *desk.Update
		}
		if err == nil && !bytes.HasPrefix(data, []byte(`{"fragments"`)) {
			err = json.Unmarshal(data, &update)
		}
		switch {
		case err != nil:
			offer(p.failed, err)
			return
		case update.Notice != "":
			offer(p.failed, errors.New(update.Notice))
		case update.Desk == nil:
			offer(p.drawn, struct{}{})
		case update.Desk.Terminals[0].Text != "" || update.Desk.Terminals[0].Running != terminal.Running:
			terminal = update.Desk.Terminals[0]
			p.running.Store(terminal.Running != "")
			if terminal.Running == "" {
				if call := p.prompted.Swap(nil); call != nil {
					(*call)()
				}
			}
			offer(p.printed, struct{}{})
		}
	}
}

func (p *page) await(ctx context.Context, bell chan struct{}) error {
	select {
	case <-bell:
		return nil
	case err := <-p.failed:
		return err
	case <-time.After(patience):
		return errors.New("no update came")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// post sends messages, and waits for nothing.
func (p *page) post(ctx context.Context, messages ...message) error {
	for _, m := range messages {
		if err := wsjson.Write(ctx, p.conn, m); err != nil {
			return err
		}
	}
	return nil
}

// act returns when the page has had an update, and the server has carried the message out. A pong shows that, since it answers in order.
func (p *page) act(ctx context.Context, m message) error {
	bell := p.drawn
	if m.Desk != nil {
		bell = p.printed
	}
	select {
	case <-bell:
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := errors.Join(p.post(ctx, m), p.conn.Ping(ctx)); err != nil {
		return err
	}
	return p.await(ctx, bell)
}
