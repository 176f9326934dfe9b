package mode

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/protocol"
	"oplab/web/internal/views"
)

const (
	// KioskTouched is the message with which a page reports touches that have sent nothing else.
	KioskTouched = "touched"
	// KioskGrace is how much longer than the idle time the server waits. It covers the page's warning of 20 seconds,
	// and the 10 seconds between the page's reports.
	KioskGrace = time.Minute
)

// Kiosk is the mode of a shared screen. Its visitors are guests.
type Kiosk struct {
	Site
	View views.Kiosk
	// DropVisitor closes all of the visitor's sessions.
	DropVisitor func()

	// silence fires when a lesson's page has sent nothing for too long. It is nil until such a page has opened.
	silence *time.Timer
}

// Offers implements [Mode].
func (k *Kiosk) Offers(id string) bool {
	return id == play.ShowcaseID || slices.ContainsFunc(k.View.Lessons, func(l *play.Lesson) bool { return l.ID == id })
}

// Decorate implements [Mode].
func (k *Kiosk) Decorate(page *views.Page) { page.Kiosk = &k.View }

// Attach drops a visitor whose page stays connected but silent. The page starts over sooner, unless it is stuck.
func (k *Kiosk) Attach(tab Tab) (detach func()) {
	if tab.Session.Lesson().ID == play.ShowcaseID {
		return func() {}
	}
	k.silence = time.AfterFunc(k.View.Idle+KioskGrace, k.DropVisitor)
	return func() { k.silence.Stop() }
}

// Intercept implements [Mode].
func (k *Kiosk) Intercept(_ Tab, m protocol.Message) (bool, error) {
	if k.silence != nil {
		k.silence.Reset(k.View.Idle + KioskGrace)
	}
	return m.Do == KioskTouched, nil
}
