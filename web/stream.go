package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/desk"
	"oplab/web/internal/live"
)

const (
	// A lesson's page may send maxMessageBytes at once, and any other page maxNoteBytes.
	maxMessageBytes, maxNoteBytes = 4 << 20, 8 << 10
	// A page may send intentBurst intents at once, and then intentRate a second.
	intentRate, intentBurst = 20, 40
	// sendTimeout drops a browser that has stopped reading. It reconnects and gets the whole page.
	sendTimeout = 10 * time.Second
	// pingEvery keeps proxies from closing a quiet socket, and finds browsers that have gone.
	pingEvery = 45 * time.Second
	// A busy command changes the cluster and prints far more often than a page can be drawn.
	frameGap, outputGap = 40 * time.Millisecond, 15 * time.Millisecond
)

var errUnreadable = errors.New(`The lab could not read that message. It takes JSON with the text fields "do", "step", "item" and "to".`)

// update is what the page receives. static/js/socket.js has the same type.
type update struct {
	// Fragments are the parts of the page that have changed, each with its element's id.
	Fragments []string `json:"fragments,omitempty"`
	URL       string   `json:"url,omitempty"`
	Title     string   `json:"title,omitempty"`
	// Say is for screen readers, and Notice for everyone.
	Say    string `json:"say,omitempty"`
	Notice string `json:"notice,omitempty"`
	// Load is a page to go to, in place of this one. It ends the stream.
	Load string `json:"load,omitempty"`
	// Asleep ends it too. The page stays as it is, and connects again when the learner does something.
	Asleep bool `json:"asleep,omitempty"`
	// Seen numbers the latest action that the page now shows. The page sends it back with each intent.
	Seen int `json:"seen,omitempty"`
	// Desk comes in an update of its own.
	Desk *desk.Update `json:"desk,omitempty"`
}

func (u update) isLast() bool { return u.Load != "" || u.Asleep }

// message is what the page sends: an intent for the lesson, one for a lab's terminals, or a widget's manifests.
type message struct {
	play.Intent
	Desk      *desk.Intent `json:"desk"`
	Manifests []byte       `json:"manifests,omitempty"`
}

// stream is the socket of a live page, which is drawn again whenever its bell rings.
type stream struct {
	*visit
	conn *websocket.Conn
	bell live.Bell
	// acted rings after each message. Its frame waits for no gap and no turn.
	acted live.Bell
	// turn, which may be nil, queues the other frames.
	turn func(hurry live.Bell) (end func())
	// read returns a whole message. On a lesson's page, it charges a long one to the session until release is called.
	read func(io.Reader) (data []byte, release func(), err error)
	// sent holds a hash of each fragment that the page has.
	sent map[int]uint64
	// ages is true of a page that says how long ago things were, and so is drawn now and then anyway.
	ages bool
}

// fromOurPage must hold before a socket costs anything. Accept checks it too, but too late for that.
func (v *visit) fromOurPage() error {
	if origin, err := url.Parse(v.r.Header.Get("Origin")); err != nil || origin.String() != "" && !strings.EqualFold(origin.Host, v.r.Host) {
		return refusal{http.StatusForbidden, "This socket is only for Operator Lab's own pages."}
	}
	return nil
}

// stream answers with a socket, which lasts until serve returns.
func (v *visit) stream(serve func(*stream)) error {
	if conn, err := websocket.Accept(v.w, v.r, &websocket.AcceptOptions{CompressionMode: websocket.CompressionNoContextTakeover}); err == nil {
		defer func() { _ = conn.CloseNow() }()
		v.whenMoved(func() { _ = conn.CloseNow() })
		v.server.metrics.sockets.Inc()
		defer v.server.metrics.sockets.Dec()
		conn.SetReadLimit(maxNoteBytes)
		serve(&stream{visit: v, conn: conn, read: readAll, bell: live.NewBell(), acted: live.NewBell(), sent: map[int]uint64{}})
	}
	return nil // Accept has answered.
}

// run pushes what draw gives, and hands messages to carryOut, until the page leaves or ctx ends.
// An error from carryOut is shown as a notice. With no carryOut, messages are ignored.
func (s *stream) run(ctx context.Context, draw func() update, carryOut func(message) error) {
	ctx, cancel := context.WithCancel(ctx)
	pushed := make(chan struct{})
	go func() {
		defer close(pushed)
		defer cancel()
		s.push(ctx, draw)
	}()
	s.listen(ctx, carryOut)
	cancel()
	<-pushed
}

func (s *stream) listen(ctx context.Context, carryOut func(message) error) {
	limiter := rate.NewLimiter(intentRate, intentBurst)
	for limiter.Wait(ctx) == nil {
		_, body, err := s.conn.Reader(ctx)
		if err != nil || s.receive(ctx, body, carryOut) != nil {
			return
		}
	}
}

// receive deals with one message. Its error means that the socket has failed.
func (s *stream) receive(ctx context.Context, body io.Reader, carryOut func(message) error) error {
	data, release, err := s.read(body)
	defer release()
	if errors.As(err, new(live.RoomError)) {
		s.notify(ctx, fmt.Sprintf("That text was not taken, because %v.", err))
		_, err = io.Copy(io.Discard, body)
		return err
	} else if err != nil {
		return err
	}
	m, err := readMessage(data)
	if err == nil && carryOut != nil {
		err = carryOut(m)
		s.acted.Ring()
	}
	if err != nil {
		s.notify(ctx, err.Error())
	}
	return nil
}

func readAll(body io.Reader) (data []byte, release func(), err error) {
	data, err = io.ReadAll(body)
	return data, func() {}, err
}

func readMessage(data []byte) (m message, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if decoder.DisallowUnknownFields(); !json.Valid(data) || decoder.Decode(&m) != nil {
		return m, errUnreadable
	}
	return m, nil
}

// refuse closes the socket with a reason, which the page shows while it tries again. A browser tells a page nothing of a refused handshake.
func (s *stream) refuse(reason error) {
	_ = s.conn.Close(websocket.StatusPolicyViolation, reason.Error())
}

func (s *stream) notify(ctx context.Context, notice string) {
	_ = s.send(ctx, update{Notice: notice}) // A failed write closes the socket, which ends listen.
}

func (s *stream) push(ctx context.Context, draw func() update) {
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for err := error(nil); err == nil; {
		select {
		case <-s.bell:
			var last bool
			if last, err = s.frame(ctx, draw); last {
				return
			}
			select {
			case <-time.After(frameGap):
			case <-s.acted:
				s.acted.Ring()
			}
		case <-ping.C:
			patience, cancel := context.WithTimeout(ctx, sendTimeout)
			err = s.conn.Ping(patience)
			cancel()
			if s.ages {
				s.bell.Ring()
			}
		case <-ctx.Done():
			return
		}
	}
}

func (s *stream) frame(ctx context.Context, draw func() update) (last bool, err error) {
	if !s.acted.Clear() && s.turn != nil {
		defer s.turn(s.acted)()
	}
	next := draw()
	if ctx.Err() == nil && (len(next.Fragments) > 0 || next.Say != "" || next.Notice != "" || next.Seen != 0 || next.isLast()) {
		err = s.send(ctx, next)
	}
	return next.isLast(), err
}

var fragmentSeed = maphash.MakeSeed()

// changed draws a page's fragments, and returns those that the page lacks.
func (s *stream) changed(fragments ...templ.Component) (lacking []string) {
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	for i, fragment := range fragments {
		buffer.Reset()
		html := s.renderIn(buffer, fragment)
		if hash := maphash.Bytes(fragmentSeed, html); hash != s.sent[i] {
			s.sent[i], lacking = hash, append(lacking, string(html))
		}
	}
	return lacking
}

func (s *stream) send(ctx context.Context, next update) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	next.URL, next.Load = s.server.subPath.before(next.URL), s.server.subPath.before(next.Load)
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false) // It is mostly HTML, and is never put in a page as it is.
	if err := encoder.Encode(next); err != nil {
		return err
	}
	return s.conn.Write(ctx, websocket.MessageText, buffer.Bytes())
}
