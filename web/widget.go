package web

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// widget is the venue of a frame in someone else's page. Its guest's token is in the page's memory, and comes in the query.
type widget struct {
	site
	views.Widget
	// manifests are what the page has given a sandbox.
	manifests []byte
	// finished holds the ids of the steps that the reader had finished when the frame loaded.
	finished map[string]bool
}

func (s *Server) routeWidget(r chi.Router) {
	serve := s.as(anyone, s.serveWidget)
	r.Get("/", serve)
	r.Get("/{lesson:[^_].*}", serve)
	r.Get("/{lesson:[^_].*}/{step}", serve)
}

func (s *Server) inWidget(v *visit, token string, oneStep bool) {
	w, asked := &widget{finished: map[string]bool{}}, v.r.URL.Query()
	s.asGuest(v, token, w)
	w.Widget = views.Widget{Guest: v.learner, OneStep: oneStep, Settings: url.Values{}}
	for _, name := range []string{"host", "theme"} {
		if asked.Has(name) {
			w.Settings.Set(name, asked.Get(name))
		}
	}
	query := maps.Clone(w.Settings)
	query.Set("guest", token)
	if oneStep {
		query.Set("only", "step")
	}
	if lesson := v.course.Lesson(v.param("lesson")); lesson != nil {
		for _, id := range asked["done"] {
			if lesson.StepIndex(id) >= 0 && !w.finished[id] {
				w.finished[id] = true
				query.Add("done", id)
			}
		}
	}
	w.Query = query.Encode()
}

func (s *Server) learnerOrWidget(v *visit) error {
	query := v.r.URL.Query()
	if !query.Has("guest") {
		return s.learnerOrKiosk(v)
	}
	if !tokenPattern.MatchString(query.Get("guest")) {
		return notFound("There is no such widget.")
	}
	s.inWidget(v, query.Get("guest"), query.Has("only"))
	return s.atHome(v)
}

// serveWidget draws a step's known start, which every visitor shares. Only the socket, at the first touch, starts a cluster.
func (s *Server) serveWidget(v *visit) error {
	if s.isKioskScreen(v.r) && v.r.Header.Get("Sec-Fetch-Dest") != "iframe" {
		return v.goTo(views.KioskURL) // A widget's page would never start over.
	}
	policy := ownContent + labStyles
	if origins := s.options.EmbedOrigins; len(origins) > 0 {
		policy += "; frame-ancestors 'self' " + strings.Join(origins, " ")
	}
	v.w.Header().Set("Content-Security-Policy", policy)
	s.inWidget(v, rand.Text(), v.param("step") != "")

	lesson, step := v.course.Sandbox, 0
	if v.param("lesson") != "" {
		var err error
		if lesson, step, err = v.step(); err != nil {
			return v.showAlone(http.StatusNotFound, views.WidgetProblem(err.Error()+" "+v.validIDs()))
		}
	}
	if at := lesson.StepIndex(v.field("at")); at >= 0 && v.param("step") == "" {
		step = at
	}
	run, err := v.venue.begin(lesson, step)
	if err != nil {
		return err
	}
	defer run.Close()
	return v.show(views.Embedded(v.page(run.Screen(), live.Clock{Speed: "1"}), v.course))
}

// step returns the lesson and the step in the URL. If that names no step, it is the first.
func (v *visit) step() (*play.Lesson, int, error) {
	lesson, err := v.lesson(v.param("lesson"))
	if err != nil || v.param("step") == "" {
		return lesson, 0, err
	}
	if step := lesson.StepIndex(v.param("step")); step >= 0 {
		return lesson, step, nil
	}
	return nil, 0, notFound("%s has no step called %.60q.", lesson.Title, v.param("step"))
}

// validIDs tells a page's author what can take the place of a misspelt lesson or step.
func (v *visit) validIDs() string {
	lesson := v.course.Lesson(v.param("lesson"))
	if lesson == nil {
		return "The lessons are " + words.And(idsOf(v.course.Lessons())) + "."
	}
	var ids []string
	for _, step := range lesson.Steps {
		ids = append(ids, step.ID.Value)
	}
	return "Its steps are " + words.And(ids) + "."
}

func (s *Server) serveSnippet(v *visit) error {
	lesson, step, err := v.step()
	if err != nil {
		return err
	}
	return v.show(views.Snippet(lesson, step, s.origin(v), isOwnMachine(v.r.Host) && s.options.URL == "", s.options.EmbedOrigins))
}

func (*widget) offers(id string) bool { return id == play.SandboxID || !strings.HasPrefix(id, "_") }

// begin always draws a step's first case, so that what the reader has read is what they then play.
func (w *widget) begin(lesson *play.Lesson, step int) (play.Run, error) {
	run, err := lesson.Begin(step)
	for first := lesson.Steps[step]; err == nil && run.Screen().Step != first; {
		err = run.Do(play.Intent{Do: play.Redraw, Step: first.ID.Value})
	}
	if err == nil {
		run.SetProgress(w.finished, nil)
	}
	return run, err
}

func (w *widget) dress(page *views.Page) { page.Widget = &w.Widget }

// take installs a sandbox's manifests on each new cluster. The page sends them first on every socket.
func (w *widget) take(t *tab, m message) (bool, error) {
	switch {
	case t.param("lesson") != play.SandboxID:
		return false, nil
	case m.Manifests != nil:
		fresh := t.begun && w.manifests == nil
		if w.manifests = m.Manifests; !fresh {
			return true, nil
		}
	case m.Do == play.Reset && w.manifests != nil:
		if err := t.session.Do(m.Intent); err != nil {
			return true, err
		}
	default:
		return false, nil
	}
	return true, t.session.Desk().Install(w.manifests)
}
