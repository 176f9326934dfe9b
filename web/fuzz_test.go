package web

import (
	"context"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/learners"
	"oplab/web/internal/mode"
	"oplab/web/internal/notify"
	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
)

// frameByFrame is a mode that lets a test draw a page's frames one at a time.
type frameByFrame struct {
	mode.Site
	changed notify.Notifier
	stop    context.CancelFunc
}

func (m *frameByFrame) Attach(tab mode.Tab) (detach func()) {
	m.changed = tab.Changed
	return func() {}
}

func (m *frameByFrame) BeforeFrame(mode.Tab) string {
	m.stop()
	return ""
}

// draw runs a page until it has drawn one frame.
func (m *frameByFrame) draw(ctx context.Context, p *page.Page) {
	ctx, m.stop = context.WithCancel(ctx)
	m.changed.Notify()
	p.Run(ctx, func(ctx context.Context, _ protocol.Update) error {
		<-ctx.Done()
		return ctx.Err()
	})
}

// Each line is one message. The server survives a panic and logs it, so the test checks the log.
func FuzzSocketMessages(f *testing.F) {
	s := newServer(f)
	tour := s.app.Course().Lesson("tour")
	playground := s.app.Course().Playground
	for step := range len(tour.Steps) + 1 {
		f.Add(uint8(step), `{"do":"solve"}
{"do":"step"}
{"do":"move","item":"crd","to":"-1"}
{"do":"place","item":"crd","to":""}
{"do":"rewind","item":"1"}
{"do":"inspect","item":"write/1","to":"2"}
{"do":"branch"}`)
		f.Add(uint8(step), `{"do":"inspect","item":"object/nodes//dev-worker"}
{"do":"drain","item":"dev-worker"}
{"do":"delete-pod","item":"default/x"}
{"do":"step-controller","item":"scheduler"}
{"terminals":{"do":"enter","terminal":1,"text":"echo a","columns":-3}}
{"terminals":{"do":"close","terminal":1}}
{"do":"run"}`)
	}
	f.Fuzz(func(t *testing.T, step uint8, messages string) {
		logged := captureLog(t)
		lesson, index := tour, int(step)%(len(tour.Steps)+1)
		if index == len(tour.Steps) {
			lesson, index = playground, 0
		}
		guest := learners.Visitor{ID: "a"}
		session, err := s.app.Guests.Open(guest, lesson, func() (play.Run, error) { return lesson.Begin(index) })
		must(t, err)
		frames := &frameByFrame{}
		p, err := page.Open(page.Config{
			Session: session,
			Mode:    frames,
			Publish: func() (string, error) {
				_, err := session.Share(playground)
				return "/shared/code", err
			},
		})
		must(t, err)
		for line := range strings.Lines(messages) {
			if m, err := protocol.Decode([]byte(line)); err == nil {
				m.Step = lesson.Steps[index].ID.Value
				_ = p.Handle(m) // Most messages are refused.
				frames.draw(t.Context(), p)
			}
		}
		p.Close()
		must(t, s.app.Guests.Drop(guest.ID))
		has(t, logged.String(), "!ERROR")
	})
}
