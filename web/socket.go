package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"hash/maphash"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"golang.org/x/time/rate"

	"oplab/internal/play"
	"oplab/web/internal/desk"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

const (
	maxMessageBytes = 4 << 20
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
	// Load is a page to go to, in place of this one.
	Load string `json:"load,omitempty"`
	// Desk comes in an update of its own.
	Desk *desk.Update `json:"desk,omitempty"`
}

// message is what the page sends: an intent for the lesson, or one for a lab's terminals.
type message struct {
	play.Intent
	Desk *desk.Intent `json:"desk"`
}

// serveSocket carries intents up and changed fragments down. The session's step wins over the URL's.
func (s *Server) serveSocket(v *visit) error {
	// Accept checks this too, but by then another site's page would have started a cluster.
	if origin, err := url.Parse(v.r.Header.Get("Origin")); err != nil || origin.String() != "" && !strings.EqualFold(origin.Host, v.r.Host) {
		return refusal{http.StatusForbidden, "This socket is only for Operator Lab's own pages."}
	}
	returning := v.learner != ""
	session, begun, err := s.join(v, v.param("lesson"), v.param("step"))
	if err != nil {
		return err
	}
	if conn, err := websocket.Accept(v.w, v.r, &websocket.AcceptOptions{CompressionMode: websocket.CompressionNoContextTakeover}); err == nil {
		notice := session.Notice()
		if notice == "" && begun && returning {
			notice = "The server no longer had your cluster, so this step has started again."
		}
		(&tab{conn: conn, session: session, request: v.r, sent: map[int]uint64{}, heard: -1}).serve(s.closing, notice)
	}
	return nil // Accept has answered.
}

func (t *tab) serve(ctx context.Context, notice string) {
	conn, session := t.conn, t.session
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxMessageBytes)

	changed, stop, err := session.Watch()
	if err != nil {
		_ = conn.Close(websocket.StatusPolicyViolation, err.Error())
		return
	}
	defer stop()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if notice != "" {
		t.notify(ctx, notice)
	}
	go func() {
		defer cancel()
		t.push(ctx, changed)
	}()
	if d := session.Desk(); d != nil {
		go func() {
			defer cancel()
			t.pushDesk(ctx, d.Follow())
		}()
	}
	t.listen(ctx)
}

// tab is one open page.
type tab struct {
	conn    *websocket.Conn
	session *live.Session
	request *http.Request
	// sent holds a hash of each fragment that the page has, and heard counts its announcements.
	sent  map[int]uint64
	heard int
	// address leads back to wherever the learner is in the lesson.
	address string
}

func (t *tab) listen(ctx context.Context) {
	limiter := rate.NewLimiter(intentRate, intentBurst)
	for limiter.Wait(ctx) == nil {
		_, data, err := t.conn.Read(ctx)
		if err != nil {
			return
		}
		if err := t.carryOut(data); err != nil {
			t.notify(ctx, err.Error())
		}
	}
}

func (t *tab) carryOut(data []byte) error {
	var m message
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	switch {
	case !json.Valid(data) || decoder.Decode(&m) != nil:
		return errUnreadable
	case t.session.InExam() && slices.Contains([]string{live.Pause, live.Step, live.Speed}, m.Do):
		return errors.New("In the exam, the cluster keeps real time.")
	case m.Desk == nil:
		return t.session.Do(m.Intent)
	case t.session.Desk() == nil:
		return desk.ErrNoLab
	}
	return t.session.Desk().Do(*m.Desk)
}

func (t *tab) notify(ctx context.Context, notice string) {
	_ = t.send(ctx, update{Notice: notice}) // A failed write closes the socket, which ends listen.
}

func (t *tab) push(ctx context.Context, changed <-chan struct{}) {
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for err := error(nil); err == nil; {
		select {
		case <-changed:
			if next := t.draw(); len(next.Fragments) > 0 || next.Say != "" || next.Load != "" {
				err = t.send(ctx, next)
			}
			time.Sleep(frameGap)
		case <-t.session.Closed():
			if ctx.Err() == nil {
				_ = t.send(ctx, update{Load: t.address}) // The page is left either way.
			}
			return
		case <-ping.C:
			patience, cancel := context.WithTimeout(ctx, sendTimeout)
			err = t.conn.Ping(patience)
			cancel()
		case <-ctx.Done():
			return
		}
	}
}

// pushDesk sends the terminals' output apart from the fragments, so that it never waits for the board.
func (t *tab) pushDesk(ctx context.Context, follower *desk.Follower) {
	for {
		next, err := follower.Next(ctx)
		if err != nil || t.send(ctx, update{Desk: &next}) != nil {
			return
		}
		time.Sleep(outputGap)
	}
}

var fragmentSeed = maphash.MakeSeed()

func (t *tab) draw() (next update) {
	t.session.Show(func(screen play.Screen, clock live.Clock) {
		if t.address = views.LessonURL(screen.Lesson); screen.Sitting != nil && screen.Sitting.Over() {
			next.Load = views.ReportURL
			return
		}
		page := views.NewPage(screen, clock)
		next.URL, next.Title = views.StepURL(screen.Lesson, screen.Index), page.Title()
		for i, fragment := range page.Fragments() {
			html := render(t.request, fragment)
			if hash := maphash.Bytes(fragmentSeed, html); hash != t.sent[i] {
				t.sent[i], next.Fragments = hash, append(next.Fragments, string(html))
			}
		}
		if t.heard >= 0 {
			next.Say = screen.Said.Since(t.heard)
		}
		t.heard = screen.Said.Seq
	})
	return next
}

func (t *tab) send(ctx context.Context, next update) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return wsjson.Write(ctx, t.conn, next)
}
