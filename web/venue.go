package web

import (
	"strings"

	"oplab/internal/lesson/play"
	"oplab/web/internal/views"
)

// venue is where a lesson is played: on the site, in a class, on a kiosk or in a widget.
type venue interface {
	// offers reports whether a lesson exists here.
	offers(lessonID string) bool
	// detour returns the page that a visitor gets in place of a step, or "".
	detour(lessonID, stepID string) string
	begin(lesson *play.Lesson, step int) (play.Run, error)
	// dress adds the venue's own parts to a page. It is called with the session's lock.
	dress(*views.Page)

	// follow is called when a tab has connected, and leave when it has gone.
	follow(*tab) (leave func())
	// prepare is called before each frame. It returns a page to go to, or "".
	prepare(*tab) string
	// take has each message first, and reports whether it has dealt with it.
	take(*tab, message) (taken bool, err error)
}

// site is the plain venue. The others embed it, and say only how they differ.
type site struct{}

func (site) offers(id string) bool { return id == play.PlaygroundID || !strings.HasPrefix(id, "_") }

func (site) detour(_, _ string) string                             { return "" }
func (site) begin(lesson *play.Lesson, step int) (play.Run, error) { return lesson.Begin(step) }
func (site) dress(*views.Page)                                     {}
func (site) follow(*tab) func()                                    { return func() {} }
func (site) prepare(*tab) string                                   { return "" }
func (site) take(*tab, message) (bool, error)                      { return false, nil }
