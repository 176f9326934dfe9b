package web

import (
	"bytes"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
)

// Each line is one message. The server survives a panic and logs it, so the log is what is checked.
func FuzzSocketMessages(f *testing.F) {
	c, err := course()
	must(f, err)
	s := serverOf(f, c, "")
	tour, playground := s.course.Load().Lesson("tour"), s.course.Load().Playground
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
{"do":"turn","item":"scheduler"}
{"desk":{"do":"enter","terminal":1,"text":"echo a","columns":-3}}
{"desk":{"do":"close","terminal":1}}
{"do":"run"}`)
	}
	f.Fuzz(func(t *testing.T, step uint8, messages string) {
		var logged bytes.Buffer
		defer log.SetOutput(log.Writer())
		log.SetOutput(&logged)
		lesson, index := tour, int(step)%(len(tour.Steps)+1)
		if index == len(tour.Steps) {
			lesson, index = playground, 0
		}
		v := &visit{server: s, r: httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), course: s.course.Load(), learner: "a", learners: s.guests, venue: site{}}
		session, err := s.guests.Session(live.Visitor{ID: v.learner}, lesson, func() (play.Run, error) { return lesson.Begin(index) })
		must(t, err)
		page := &tab{stream: &stream{visit: v, bell: live.NewBell(), sent: map[int]uint64{}}, session: session}
		for line := range strings.Lines(messages) {
			if m, err := readMessage([]byte(line)); err == nil {
				m.Step = lesson.Steps[index].ID.Value
				_ = page.carryOut(m)
				page.draw()
			}
		}
		must(t, s.guests.Forget(v.learner))
		has(t, logged.String(), "!ERROR")
	})
}
