// Package mode says how a lesson differs between the places where it is played: on the site, in a class, on a kiosk
// and in a widget. The page and the session are the same in all of them.
package mode

import (
	"strings"

	"oplab/internal/lesson/play"
	"oplab/web/internal/notify"
	"oplab/web/internal/protocol"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

// Mode is made for one request or one open page.
type Mode interface {
	// Offers reports whether a lesson exists in this mode.
	Offers(lessonID string) bool
	// Redirect returns the address that a visitor gets in place of a step, or "".
	Redirect(lessonID, stepID string) string
	// Begin starts a run at a step.
	Begin(lesson *play.Lesson, step int) (play.Run, error)
	// Decorate adds the mode's own parts to a page. It is called with the session's lock held.
	Decorate(*views.Page)

	// Attach is called when a page has opened, and detach when it has closed.
	Attach(Tab) (detach func())
	// BeforeFrame is called before each frame is drawn. It returns an address to go to, or "".
	BeforeFrame(Tab) string
	// Intercept gets each message first, and reports whether it has dealt with the message.
	Intercept(Tab, protocol.Message) (handled bool, err error)
}

// Tab is what a mode knows of an open page.
type Tab struct {
	Session *session.Session
	// IsNew is true if the session was begun for this page.
	IsNew bool
	// Changed makes the page draw a frame.
	Changed notify.Notifier
}

// Site is the plain mode. The other modes embed it, and say only how they differ.
type Site struct{}

// Offers implements [Mode]. The lessons that are in no chapter have ids that start with an underscore.
func (Site) Offers(id string) bool { return id == play.PlaygroundID || !strings.HasPrefix(id, "_") }

// Redirect implements [Mode].
func (Site) Redirect(_, _ string) string { return "" }

// Begin implements [Mode].
func (Site) Begin(lesson *play.Lesson, step int) (play.Run, error) { return lesson.Begin(step) }

// Decorate implements [Mode].
func (Site) Decorate(*views.Page) {}

// Attach implements [Mode].
func (Site) Attach(Tab) func() { return func() {} }

// BeforeFrame implements [Mode].
func (Site) BeforeFrame(Tab) string { return "" }

// Intercept implements [Mode].
func (Site) Intercept(Tab, protocol.Message) (bool, error) { return false, nil }
