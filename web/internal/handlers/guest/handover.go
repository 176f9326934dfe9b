package guest

import (
	"fmt"
	"net/http"
	"regexp"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"

	"oplab/internal/lesson/play"
	"oplab/web/internal/app"
	"oplab/web/internal/progress"
	"oplab/web/internal/request"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

const (
	// keptCopies is how many copies are remembered. Repeating a copy that has been forgotten leads to the question.
	keptCopies = 4096
	// cookieSet in a query says that the response before it has set the learner's cookie.
	cookieSet = "cookie-set"
)

var guestPattern = regexp.MustCompile(fmt.Sprintf(`^[0-9a-f]{%d}$`, request.GuestIDLength))

// Handovers copies guests' work to learners: from a widget to a full tab, or from a kiosk to a phone.
type Handovers struct {
	// copies holds, for each copyKey, when the guest had last touched the session that was copied.
	copies *lru.Cache
	// running makes one handover of the two requests of a double click.
	running singleflight.Group
}

type copyKey struct{ learner, guest, lesson string }

// sessions are a guest's, by lesson.
type sessions = map[string]*session.Session

// conflict is the learner's own work that a handover would replace.
type conflict struct {
	titles []string
	// version changes whenever that work does.
	version string
}

// NewHandovers returns the handler for one server.
func NewHandovers() *Handovers { return &Handovers{copies: lru.New(keptCopies)} }

// RouteToGuest brings the learner to the guest's replica, because the guest's work is only in that replica's memory.
func RouteToGuest(r *request.Request) error {
	if guest := r.Param("guest"); guestPattern.MatchString(guest) {
		if err := r.RouteTo(app.GuestKey + guest); err != nil {
			return err
		}
	}
	return r.Bring(r.Learner)
}

// Serve asks first if the copy would replace some of the learner's work. If the guest has gone, it only opens the step.
func (h *Handovers) Serve(r *request.Request) error {
	work := r.App.Guests.Find(r.Param("guest"))
	if request.IsKioskScreen(r) && !isAtAnotherScreen(r, work) {
		return r.Redirect(views.KioskURL) // As someone's own device, the screen would never start over again.
	}
	lesson, err := r.Lesson(idOnSite(r.Param("lesson")))
	if err != nil {
		return request.NoLesson(r.Param("lesson"))
	}
	if r.App.Kiosk != nil {
		r.SetCookie(request.OwnDeviceCookie, "/", "yes", request.CookieLifetime)
	}
	delete(work, play.ShowcaseID)
	if r.Token == "" {
		return setCookie(r)
	}
	if err := r.Enroll(); err != nil {
		return err
	}
	found, err := h.copyOnce(r, work)
	if err != nil {
		return err
	}
	places, err := r.App.Learners.Places(r.Learner)
	if err != nil {
		return err
	}
	step := r.Param("step")
	if place, begun := places[lesson.ID]; begun && len(work) > 0 {
		step = place.Step
	}
	next := views.StepURL(lesson, max(0, lesson.StepIndex(step)))
	if len(found.titles) > 0 {
		return r.Show(views.Handover(found.titles, next, found.version))
	}
	return r.Redirect(next)
}

// isAtAnotherScreen reports whether the guest is at a kiosk's screen other than this browser. A phone that has opened
// the kiosk's address looks like a screen too, and this check lets that phone still scan a code.
func isAtAnotherScreen(r *request.Request, work sessions) bool {
	return len(work) > 0 && request.GuestID(r.Secret(request.KioskCookie)) != r.Param("guest")
}

// setCookie comes before any copy, because a browser that blocks the cookie could never find that copy again.
func setCookie(r *request.Request) error {
	path := r.R.URL.EscapedPath()
	if r.R.URL.Query().Has(cookieSet) {
		return r.ShowAlone(http.StatusForbidden, views.CookiesBlocked(path))
	}
	if err := r.GiveToken(); err != nil {
		return err
	}
	return r.Redirect(path + "?" + cookieSet)
}

func (h *Handovers) copyOnce(r *request.Request, work sessions) (conflict, error) {
	agreed := ""
	if r.R.Method == http.MethodPost {
		agreed = r.Field("version")
	}
	found, err, _ := h.running.Do(r.Learner+"/"+r.Param("guest")+"/"+agreed, func() (any, error) {
		return h.copyChanged(r, work, agreed)
	})
	return found.(conflict), err
}

// copyChanged copies the sessions that the guest has touched since they were last copied. If that would replace any
// version of the learner's work but the one that they agreed to, it copies nothing and returns the conflict.
func (h *Handovers) copyChanged(r *request.Request, work sessions, agreed string) (conflict, error) {
	places, err := r.App.Learners.Places(r.Learner)
	if err != nil {
		return conflict{}, err
	}
	keyOf := func(lesson string) copyKey { return copyKey{r.Learner, r.Param("guest"), lesson} }
	changed := map[string]time.Time{}
	for lesson, s := range work {
		if copied, _ := h.copies.Get(keyOf(lesson)); copied != s.Touched() {
			changed[lesson] = s.Touched()
		}
	}
	if found := findConflict(r.Course, changed, places); len(found.titles) > 0 && found.version != agreed {
		return found, nil
	}
	for lesson, touched := range changed {
		if err := r.App.Learners.Adopt(r.Learner, idOnSite(lesson), work[lesson]); err != nil {
			return conflict{}, err
		}
		h.copies.Add(keyOf(lesson), touched)
	}
	return conflict{}, nil
}

func findConflict(course *play.Course, changed map[string]time.Time, places map[string]progress.Place) conflict {
	var found conflict
	for _, lesson := range append(course.Lessons(), course.Sandbox) {
		_, copying := changed[lesson.ID]
		if place, begun := places[idOnSite(lesson.ID)]; begun && copying {
			found.titles = append(found.titles, lesson.Title)
			found.version += fmt.Sprintf("%s.%d.", lesson.ID, place.Visited.UnixMilli())
		}
	}
	return found
}

// idOnSite returns the lesson that a guest's lesson is copied to. A widget's sandbox becomes the playground.
func idOnSite(lessonID string) string {
	if lessonID == play.SandboxID {
		return play.PlaygroundID
	}
	return lessonID
}
