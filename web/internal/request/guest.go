package request

import (
	"maps"
	"net/url"

	"oplab/web/internal/mode"
	"oplab/web/internal/secrets"
	"oplab/web/internal/views"
)

// GuestIDLength is in hex digits: too many to guess, and few enough for a QR code that scans easily.
const GuestIDLength = 24

// GuestID returns the id of the guest who has a token. The id lets its holder copy the guest's work, but not act as
// the guest.
func GuestID(token string) string { return secrets.Digest("guest " + token)[:GuestIDLength] }

// becomeGuest makes the visitor someone of whom nothing is saved.
func becomeGuest(r *Request, token string) {
	r.Token = token
	r.Learner = GuestID(token)
	r.Sessions = r.App.Guests
}

// EnterWidget makes the visitor the reader of a widget, with the settings that the query gives.
func EnterWidget(r *Request, token string, oneStep bool) {
	becomeGuest(r, token)
	asked := r.R.URL.Query()
	settings := url.Values{}
	for _, name := range []string{"host", "theme"} {
		if asked.Has(name) {
			settings.Set(name, asked.Get(name))
		}
	}
	query := maps.Clone(settings)
	query.Set("guest", token)
	if oneStep {
		query.Set("only", "step")
	}
	finished := map[string]bool{}
	if lesson := r.Course.Lesson(r.Param("lesson")); lesson != nil {
		for _, id := range asked["done"] {
			if lesson.StepIndex(id) >= 0 && !finished[id] {
				finished[id] = true
				query.Add("done", id)
			}
		}
	}
	r.Mode = &mode.Widget{
		View:     views.Widget{Guest: r.Learner, OneStep: oneStep, Settings: settings, Query: query.Encode()},
		Finished: finished,
	}
}
