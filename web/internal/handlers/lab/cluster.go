package lab

import (
	"errors"
	"net/http"
	"net/url"
	"time"

	"oplab/internal/cluster/apitls"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/web/internal/app"
	"oplab/web/internal/controls"
	"oplab/web/internal/kubeconfig"
	"oplab/web/internal/request"
	"oplab/web/internal/secrets"
	"oplab/web/internal/session"
	"oplab/web/internal/store"
	"oplab/web/internal/takeaway"
	"oplab/web/internal/views"
)

// findCluster returns the learner's session and its cluster. The session must be on a step with a terminal.
func findCluster(r *request.Request) (s *session.Session, cluster observe.View, err error) {
	open := false
	if s = r.App.Learners.Find(r.Learner)[r.Param("lesson")]; s != nil {
		s.Show(func(screen play.Screen, _ controls.State) {
			open = screen.Step.Lab != nil && screen.Exam == nil
			cluster = screen.Cluster
		})
	}
	if !open {
		err = request.Refuse(http.StatusGone, "The server does not have this lab open. Go back to it, and try again.")
	}
	return s, cluster, err
}

// Manifests sends the file that rebuilds the learner's objects on another cluster.
func Manifests(r *request.Request) error {
	_, cluster, err := findCluster(r)
	if err != nil {
		return err
	}
	data, err := takeaway.Manifests(cluster)
	if err != nil {
		return err
	}
	return r.SendFile("manifests.yaml", data)
}

// Kubeconfig opens a new connection to the learner's cluster, and sends a kubeconfig for it.
func Kubeconfig(r *request.Request) error {
	s, _, err := findCluster(r)
	if err != nil {
		return err
	}
	site, err := url.Parse(r.Origin())
	if err != nil {
		const message = "The address that this page was opened at cannot go in a kubeconfig."
		return request.Refuse(http.StatusBadRequest, message)
	}
	connection := s.Connect(controls.ConnectionLifetime)
	if connection == nil {
		return request.NotFound("This cluster cannot be connected to.")
	}
	r.App.Connections.Add(connection)
	if err := r.Take(app.ConnectionKey + secrets.Digest(connection.Secret())); err != nil {
		return err
	}
	ownTLS := apitls.Enabled(r.R) && r.App.Replica == nil && r.App.Site.IsDirect(r.R)
	data, err := kubeconfig.Write(*site, connection.Secret(), ownTLS)
	if err != nil {
		return err
	}
	return r.SendFile("oplab.kubeconfig", data)
}

// API relays a request from a learner's own tools to their cluster.
func API(r *request.Request) error {
	// A watch outlasts the server's timeout. The error means that the writer has no deadline to change.
	_ = http.NewResponseController(r.W).SetWriteDeadline(time.Now().Add(controls.ConnectionLifetime))
	digest, _ := kubeconfig.SplitPath(r.R.URL.Path)
	switch err := r.RouteTo(app.ConnectionKey + digest); {
	case err == nil:
		r.App.Connections.ServeHTTP(r.W, r.R)
	case !errors.Is(err, request.ErrAnswered):
		kubeconfig.Refuse(r.W, http.StatusServiceUnavailable, err.Error())
	}
	return nil
}

// Shared offers a shared cluster, and on a POST makes it the learner's playground. A GET changes nothing, because
// a chat program may fetch a link only to preview it.
func Shared(r *request.Request) error {
	state, err := r.App.Store.Shared(r.Param("code"))
	if err != nil {
		return store.Explain(err)
	}
	if state == nil {
		return request.NotFound("This link does not work. It is cut short, or has expired, or its maker has erased it.")
	}
	places, err := r.App.Learners.Places(r.Learner)
	if err != nil {
		return err
	}
	// The page that sent the form may have been drawn before the learner did any work, and so without the warning.
	worked := places[play.PlaygroundID].Worked
	if r.R.Method != http.MethodPost || worked && r.Field("replace") == "" {
		return r.Show(views.SharedCopy(worked, r.Course.Playground))
	}
	if err := r.Enroll(); err != nil {
		return err
	}
	if err := r.App.Learners.TakeShared(r.Learner, r.Course.Playground, state); err != nil {
		return err
	}
	return r.Redirect(views.LessonURL(r.Course.Playground))
}
