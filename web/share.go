package web

import (
	"mime"
	"net/http"

	"github.com/go-chi/chi/v5"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
	"oplab/web/internal/takeaway"
	"oplab/web/internal/views"
)

// sharedRoot starts the path of a shared cluster.
const sharedRoot = "/shared/"

// routeCluster has the downloads of a learner's own cluster.
func (s *Server) routeCluster(r chi.Router) {
	r.Post("/kubeconfig", s.inLab(s.serveKubeconfig))
	r.Get("/manifests.yaml", s.inLab(serveManifests))
}

// inLab finds the learner's session, which must be on a step with a terminal.
func (s *Server) inLab(handle func(*visit, *live.Session) error) http.HandlerFunc {
	return s.visit(func(v *visit) error {
		session, open := s.learners.Find(v.learner)[v.param("lesson")], false
		if session != nil {
			session.Show(func(screen play.Screen, _ live.Clock) { open = screen.Step.Lab != nil && screen.Exam == nil })
		}
		if !open {
			return refusal{http.StatusGone, "The server does not have this lab open. Go back to it, and try again."}
		}
		return handle(v, session)
	})
}

func serveManifests(v *visit, session *live.Session) error {
	var view observe.View
	session.Show(func(screen play.Screen, _ live.Clock) { view = screen.Cluster })
	data, err := takeaway.Manifests(view)
	if err == nil {
		sendDownload(v.w, "manifests.yaml", data)
	}
	return err
}

// sendDownload keeps a browser from taking a learner's file for a page.
func sendDownload(w http.ResponseWriter, name string, data []byte) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = w.Write(data) // A visitor who has left needs no answer.
}

// sharedLink leads to a copy of the cluster and files as they were in one edition.
type sharedLink struct {
	url     string
	edition live.Edition
}

// share gives the tab a link to a copy of what it shows, unless it has one already.
func (t *tab) share() {
	defer t.bell.Ring()
	t.shareProblem.Store(nil)
	var edition live.Edition
	t.session.Show(func(screen play.Screen, _ live.Clock) { edition = t.session.Edition(screen) })
	if last := t.shared.Load(); last != nil && last.edition == edition {
		return
	}
	code, err := t.learners.Share(t.learner, t.session, t.course.Playground)
	if err != nil {
		t.shareProblem.Store(new(err.Error()))
		return
	}
	t.shared.Store(&sharedLink{t.origin + sharedRoot + code, edition})
}

// serveShared changes nothing until it is asked to, since a chat program may fetch a link only to preview it.
func (s *Server) serveShared(v *visit) error {
	state, err := s.store.Shared(v.param("code"))
	switch {
	case err != nil:
		return stored(err)
	case state == nil:
		return notFound("This link does not work. It is cut short, or has expired, or its maker has erased it.")
	}
	places, err := s.learners.Places(v.learner)
	if err != nil {
		return err
	}
	// The page that sent the form may have been drawn before the learner did any work, and so without the warning.
	worked := places[play.PlaygroundID].Worked
	if v.r.Method != http.MethodPost || worked && v.field("replace") == "" {
		return v.show(views.SharedCopy(worked, v.course.Playground))
	}
	if err := s.enrol(v); err != nil {
		return err
	}
	if err := s.learners.TakeShared(v.learner, v.course.Playground, state); err != nil {
		return err
	}
	return v.goTo(views.LessonURL(v.course.Playground))
}
