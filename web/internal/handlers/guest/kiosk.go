// Package guest serves the pages of visitors of whom nothing is saved: those at a kiosk, and the readers of a widget.
// It also copies a guest's work to a learner.
package guest

import (
	"oplab/web/internal/controls"
	"oplab/web/internal/mode"
	"oplab/web/internal/page"
	"oplab/web/internal/request"
	"oplab/web/internal/views"
)

// Showcase serves a kiosk's front page. Opening it drops the work of whoever was at the screen.
func Showcase(r *request.Request) error {
	if r.Secret(request.KioskCookie) != "" {
		_ = r.App.Guests.Drop(r.Learner) // Nothing of a guest is saved, so this cannot fail.
		request.EnterKiosk(r, "")
	}
	run, err := r.Course.Showcase.Begin(0)
	if err != nil {
		return err
	}
	defer run.Close()
	return r.Show(views.Showcase(page.Layout(r.Mode, run.Screen(), controls.Initial())))
}

// KioskMenu serves the list of a kiosk's lessons.
func KioskMenu(r *request.Request) error {
	kiosk, is := r.Mode.(*mode.Kiosk)
	if !is {
		return r.Redirect("/")
	}
	journey, err := r.Journey()
	if err != nil {
		return err
	}
	return r.Show(views.KioskMenu(&kiosk.View, journey, r.Field("after")))
}
