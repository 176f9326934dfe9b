package web

import (
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/go-chi/chi/v5"
	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

const (
	// keptCopies is how many copies are remembered. Repeating one that has been forgotten leads to the question.
	keptCopies = 4096
	// cookieSet in a query says that the response before it has set the learner's cookie.
	cookieSet = "cookie-set"
)

var guestPattern = regexp.MustCompile(fmt.Sprintf(`^[0-9a-f]{%d}$`, guestIDLength))

// handovers copies guests' work to learners: from a widget to a full tab, or from a kiosk to a phone.
type handovers struct {
	server *Server
	// copies holds, for each copyKey, when the guest had last touched the session that was copied.
	copies *lru.Cache
	// running makes one handover of the two requests of a double click.
	running singleflight.Group
}

type copyKey struct{ learner, guest, lesson string }

// conflict is the learner's own work that a handover would replace.
type conflict struct {
	titles []string
	// version changes whenever that work does.
	version string
}

func (s *Server) routeHandover(r chi.Router) {
	// The guest's work is only in memory, so the learner comes to it.
	withGuest := func(v *visit) error {
		if guest := v.param("guest"); guestPattern.MatchString(guest) {
			if err := v.goToHolder(guestKey + guest); err != nil {
				return err
			}
		}
		return v.bring(v.learner)
	}
	h := &handovers{server: s, copies: lru.New(keptCopies)}
	serve := s.as(func(v *visit) error { return s.byCookie(v, withGuest) }, h.serve)
	r.Get("/", serve)
	r.Post("/", serve)
}

// serve asks first if the copy would replace something of the learner's. A guest who has gone leaves just the step to open.
func (h *handovers) serve(v *visit) error {
	s := h.server
	sessions := s.guests.Find(v.param("guest"))
	if s.isKioskScreen(v.r) && !isAnotherScreen(v, sessions) {
		return v.goTo(views.KioskURL) // As someone's own device, the screen would never start over again.
	}
	lesson := v.course.Lesson(onSite(v.param("lesson")))
	if lesson == nil || !v.venue.offers(lesson.ID) {
		return notFound("There is no lesson called %.60q.", v.param("lesson"))
	}
	if s.options.Kiosk != nil {
		v.setCookie(ownDeviceCookie, "/", "yes", cookieLifetime)
	}
	delete(sessions, play.ShowcaseID)
	if v.token == "" {
		return h.setCookie(v)
	}
	if err := s.enrol(v); err != nil {
		return err
	}
	found, err := h.copyOnce(v, sessions)
	if err != nil {
		return err
	}
	places, err := s.learners.Places(v.learner)
	if err != nil {
		return err
	}
	step := v.param("step")
	if place, begun := places[lesson.ID]; begun && len(sessions) > 0 {
		step = place.Step
	}
	next := views.StepURL(lesson, max(0, lesson.StepIndex(step)))
	if len(found.titles) > 0 {
		return v.show(views.Handover(found.titles, next, found.version))
	}
	return v.goTo(next)
}

// isAnotherScreen reports whether the guest is at a kiosk's screen other than this browser. A phone that has opened
// the kiosk's address looks like a screen too, and this is how it can still scan a code.
func isAnotherScreen(v *visit, sessions map[string]*live.Session) bool {
	own := *v
	v.server.asGuest(&own, v.secret(kioskCookie), site{})
	return len(sessions) > 0 && own.learner != v.param("guest")
}

// setCookie comes before any copy, because a browser that blocks the cookie could never find that copy again.
func (h *handovers) setCookie(v *visit) error {
	if v.r.URL.Query().Has(cookieSet) {
		return v.showAlone(http.StatusForbidden, views.CookiesBlocked(v.r.URL.EscapedPath()))
	}
	if err := h.server.giveToken(v); err != nil {
		return err
	}
	return v.goTo(v.r.URL.EscapedPath() + "?" + cookieSet)
}

func (h *handovers) copyOnce(v *visit, sessions map[string]*live.Session) (conflict, error) {
	agreed := ""
	if v.r.Method == http.MethodPost {
		agreed = v.field("version")
	}
	found, err, _ := h.running.Do(v.learner+"/"+v.param("guest")+"/"+agreed, func() (any, error) {
		return h.copyChanged(v, sessions, agreed)
	})
	return found.(conflict), err
}

// copyChanged copies the sessions that the guest has touched since they were last copied. If that would replace
// any version of the learner's work but the one that they agreed to, it copies nothing and returns the conflict.
func (h *handovers) copyChanged(v *visit, sessions map[string]*live.Session, agreed string) (conflict, error) {
	places, err := h.server.learners.Places(v.learner)
	if err != nil {
		return conflict{}, err
	}
	changed := map[copyKey]time.Time{}
	for id, session := range sessions {
		key := copyKey{v.learner, v.param("guest"), id}
		if copied, _ := h.copies.Get(key); copied != session.Touched() {
			changed[key] = session.Touched()
		}
	}
	if found := conflictOf(v, changed, places); len(found.titles) > 0 && found.version != agreed {
		return found, nil
	}
	for key, touched := range changed {
		if err := h.server.learners.Adopt(v.learner, onSite(key.lesson), sessions[key.lesson]); err != nil {
			return conflict{}, err
		}
		h.copies.Add(key, touched)
	}
	return conflict{}, nil
}

func conflictOf(v *visit, changed map[copyKey]time.Time, places map[string]store.Place) (found conflict) {
	for _, lesson := range append(v.course.Lessons(), v.course.Sandbox) {
		_, copying := changed[copyKey{v.learner, v.param("guest"), lesson.ID}]
		if place, begun := places[onSite(lesson.ID)]; begun && copying {
			found.titles = append(found.titles, lesson.Title)
			found.version += fmt.Sprintf("%s.%d.", lesson.ID, place.Visited.UnixMilli())
		}
	}
	return found
}

func onSite(lessonID string) string {
	if lessonID == play.SandboxID {
		return play.PlaygroundID
	}
	return lessonID
}
