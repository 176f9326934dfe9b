package web

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

const (
	// kioskCookie holds the token of the visitor who is at the screen.
	kioskCookie = "oplab-kiosk"
	// ownDeviceCookie marks a browser that has taken work away from a kiosk. It gets the whole site.
	ownDeviceCookie = "oplab-own"
	// kioskTouched is the message with which a page reports touches that have sent nothing else.
	kioskTouched = "touched"
	// kioskGrace is how much longer than the idle time the server waits. It covers the page's warning of 20 seconds,
	// and the 10 seconds between the page's reports.
	kioskGrace = time.Minute
)

// kiosk is the venue of a shared screen. Its visitors are guests.
type kiosk struct {
	site
	views.Kiosk
	// silence fires when a lesson's page has sent nothing for too long. It is nil for any other request.
	silence *time.Timer
}

func (k *Kiosk) lessonsOf(course *play.Course) []*play.Lesson {
	if len(k.Lessons) == 0 {
		return slices.DeleteFunc(course.Lessons(), (*play.Lesson).NeedsTyping)
	}
	var chosen []*play.Lesson
	for _, id := range k.Lessons {
		if lesson := course.Lesson(id); lesson != nil && !slices.Contains(chosen, lesson) {
			chosen = append(chosen, lesson)
		}
	}
	return chosen
}

func (s *Server) isKiosk(r *http.Request) bool {
	return s.options.Kiosk != nil && len(r.CookiesNamed(ownDeviceCookie)) == 0
}

// isKioskScreen reports whether the browser has shown the kiosk's own pages, unlike a phone that has just arrived.
func (s *Server) isKioskScreen(r *http.Request) bool {
	return s.isKiosk(r) && len(r.CookiesNamed(kioskCookie)) > 0
}

func (s *Server) notAtKiosk(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isKiosk(r) {
			http.Redirect(w, r, s.subPath.before(views.KioskURL), http.StatusSeeOther)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) learnerOrKiosk(v *visit) error {
	if !s.isKiosk(v.r) {
		return s.byCookie(v, s.atHome)
	}
	v.w = &kioskResponse{ResponseWriter: v.w, front: s.subPath.before("/")}
	s.seatAtKiosk(v, v.secret(kioskCookie))
	return s.atHome(v)
}

// seatAtKiosk takes an empty token for a new visitor.
func (s *Server) seatAtKiosk(v *visit, token string) {
	if token == "" {
		token = rand.Text()
		v.setCookie(kioskCookie, "/", token, 0)
	}
	k := &kiosk{}
	s.asGuest(v, token, k)
	k.Kiosk = views.Kiosk{Guest: v.learner, Lessons: s.options.Kiosk.lessonsOf(v.course), Idle: cmp.Or(s.options.Kiosk.Idle, KioskIdle)}
	if origins := s.reach(v); len(origins) > 0 {
		k.Origin = origins[0]
	}
}

func (v *visit) atKiosk() bool {
	_, is := v.venue.(*kiosk)
	return is
}

// serveShowcase is a kiosk's front page. Opening it forgets whoever was there.
func (s *Server) serveShowcase(v *visit) error {
	if v.secret(kioskCookie) != "" {
		_ = s.guests.Forget(v.learner) // Nothing of a guest is saved, so this cannot fail.
		s.seatAtKiosk(v, "")
	}
	run, err := v.course.Showcase.Begin(0)
	if err != nil {
		return err
	}
	defer run.Close()
	return v.show(views.Showcase(v.page(run.Screen(), live.Clock{Speed: "1"})))
}

func (s *Server) serveKioskMenu(v *visit) error {
	k, is := v.venue.(*kiosk)
	if !is {
		return v.goTo("/")
	}
	journey, err := s.journey(v)
	if err != nil {
		return err
	}
	return v.show(views.KioskMenu(&k.Kiosk, journey, v.field("after")))
}

func (k *kiosk) offers(id string) bool {
	return id == play.ShowcaseID || slices.Contains(idsOf(k.Lessons), id)
}

func (k *kiosk) dress(page *views.Page) { page.Kiosk = &k.Kiosk }

// follow forgets a visitor whose page stays connected but silent. The page starts over sooner, unless it is stuck.
func (k *kiosk) follow(t *tab) (leave func()) {
	if t.param("lesson") == play.ShowcaseID {
		return func() {}
	}
	k.silence = time.AfterFunc(k.Idle+kioskGrace, func() {
		_ = t.learners.Forget(t.learner) // Nothing of a guest is saved, so this cannot fail.
	})
	return func() { k.silence.Stop() }
}

func (k *kiosk) take(_ *tab, m message) (bool, error) {
	if k.silence != nil {
		k.silence.Reset(k.Idle + kioskGrace)
	}
	return m.Do == kioskTouched, nil
}
