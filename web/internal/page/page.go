// Package page is one open page of a lesson: a message goes in, and updates come out.
//
//	p, err := page.Open(page.Config{Session: s})
//	defer p.Close()
//	go p.Run(ctx, send)     // Calls send with each update.
//	err = p.Handle(message) // An error is a sentence to show to the learner.
//
// The package uses no socket, database or process, so its caller chooses how messages travel, where the session is
// saved, and where commands run. A test in internal/layout holds that rule.
package page

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"oplab/internal/lesson/play"
	"oplab/sim"
	"oplab/web/internal/controls"
	"oplab/web/internal/mode"
	"oplab/web/internal/protocol"
	"oplab/web/internal/session"
	"oplab/web/internal/terminals"
	"oplab/web/internal/views"
)

// outputGap is the least time between two updates of the terminals. A busy command prints far more often than that.
const outputGap = 15 * time.Millisecond

var errExamClock = errors.New("In the exam, the cluster keeps real time.")

// Config describes a page. Only Session is required.
type Config struct {
	Session *session.Session
	// IsNew is true if the session was begun for this page.
	IsNew bool
	// Task is the exam's task that the page was loaded for. Each task has a page of its own. A lesson ignores it.
	Task string
	// Mode is [mode.Site] by default.
	Mode mode.Mode
	// Notice is shown as the page opens.
	Notice string
	// Rewrite changes the HTML of each fragment before it is sent.
	Rewrite func(html []byte) []byte
	// Publish stores a shared cluster, and returns the address that opens it. Its error is shown to the learner.
	Publish func() (url string, err error)
}

// Page is an open page. Handle and Run may be called at the same time, each from one goroutine.
type Page struct {
	session *session.Session
	mode    mode.Mode
	tab     mode.Tab
	feed    *Feed
	share   sharing
	task    string
	notice  string
	// lab is nil in a lesson with no terminal.
	lab *session.Lab
	// unwatch and detach undo what Open has done.
	unwatch, detach func()

	// announced counts the announcements that have been sent, and seen is the last action number that has been sent.
	announced, seen int
}

// Open starts watching a session. Its error is a sentence for the learner. The page must be closed.
func Open(config Config) (*Page, error) {
	s := config.Session
	p := &Page{
		session: s,
		mode:    cmp.Or[mode.Mode](config.Mode, mode.Site{}),
		feed:    NewFeed(config.Rewrite),
		share:   sharing{session: s, publish: config.Publish},
		notice:  config.Notice,
	}
	p.feed.scheduler = s.Scheduler()
	p.tab = mode.Tab{Session: s, IsNew: config.IsNew, Changed: p.feed.Changed}
	if s.InExam() {
		p.task = config.Task
	}
	var err error
	if p.unwatch, err = s.Watch(p.feed.Changed); err != nil {
		return nil, err
	}
	// The result of an early intent is announced, even if that intent comes before the first frame.
	s.Show(func(screen play.Screen, _ controls.State) { p.announced = screen.Announcement.Seq })
	p.detach = p.mode.Attach(p.tab)
	p.lab = s.Lab(p.task)
	return p, nil
}

// Close stops watching the session. Run must have returned.
func (p *Page) Close() {
	p.detach()
	p.unwatch()
}

// Handle carries out a message. Its error is a sentence for the learner.
func (p *Page) Handle(m protocol.Message) error {
	defer p.feed.Hurry()
	p.session.Touch()
	if handled, err := p.mode.Intercept(p.tab, m); handled {
		return err
	}
	switch {
	case p.session.InExam() && slices.Contains([]string{controls.Pause, controls.Step, controls.Speed}, m.Do):
		return errExamClock
	case m.Do == views.Share:
		p.share.makeLink()
		p.feed.Changed.Notify()
		return nil
	case m.Terminals != nil:
		return p.handleTerminals(*m.Terminals)
	}
	return p.session.Do(m.Intent)
}

func (p *Page) handleTerminals(intent terminals.Intent) error {
	if p.lab == nil {
		return terminals.ErrNoLab
	}
	if len(intent.Text) > protocol.MaxShortMessage {
		defer p.session.Measure()
	}
	return p.lab.Terminals().Do(intent)
}

// Run sends updates until ctx ends, send fails, or an update has told the browser to leave the page.
func (p *Page) Run(ctx context.Context, send SendFunc) {
	if p.notice != "" && send(ctx, protocol.Update{Notice: p.notice}) != nil {
		return
	}
	var output sync.WaitGroup
	defer output.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if p.lab != nil {
		output.Go(func() {
			defer cancel()
			p.sendTerminals(ctx, send)
		})
	}
	p.feed.Run(ctx, p.draw, send)
}

// sendTerminals sends the terminals' output apart from the frames, so that output never waits for the board.
func (p *Page) sendTerminals(ctx context.Context, send SendFunc) {
	follower := p.lab.Terminals().Follow()
	for {
		next, err := follower.Next(ctx)
		if err != nil || send(ctx, protocol.Update{Terminals: &next}) != nil {
			return
		}
		time.Sleep(outputGap)
	}
}

// draw returns the next frame.
func (p *Page) draw() protocol.Update {
	if p.session.Erased() {
		return protocol.Update{Load: views.ErasedURL}
	}
	next := protocol.Update{Load: p.mode.BeforeFrame(p.tab), Notice: p.session.TakeNotice()}
	p.session.Show(func(screen play.Screen, state controls.State) {
		if exam := screen.Exam; exam != nil && exam.Over() {
			next.Load = views.ReportURL
		} else if exam != nil && screen.Step.ID.Value != p.task {
			next.Load = cmp.Or(next.Load, views.LessonURL(screen.Lesson))
		}
		next.Asleep = p.session.Asleep()
		if !next.IsLast() {
			p.drawScreen(&next, screen, state)
		}
	})
	return next
}

// drawScreen is called with the session's lock held.
func (p *Page) drawScreen(next *protocol.Update, screen play.Screen, state controls.State) {
	view := Layout(p.mode, screen, state)
	if p.session.Closed() {
		next.Load = view.Address()
		return
	}
	p.share.decorate(&view, screen)
	next.Fragments = p.feed.Diff(view.Fragments()...)
	next.URL = views.StepURL(screen.Lesson, screen.Index)
	next.Title = view.Title()
	next.Say = screen.Announcement.Since(p.announced)
	p.announced = screen.Announcement.Seq
	if state.Actions != p.seen {
		next.Seen = state.Actions
		p.seen = state.Actions
	}
}

// Layout returns a screen as a mode shows it.
func Layout(m mode.Mode, screen play.Screen, state controls.State) views.Page {
	view := views.NewPage(screen, state)
	view.KubernetesVersion = sim.Version()
	m.Decorate(&view)
	return view
}
