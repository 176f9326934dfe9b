package guest

import (
	"crypto/rand"
	"net/http"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/address"
	"oplab/web/internal/controls"
	"oplab/web/internal/page"
	"oplab/web/internal/request"
	"oplab/web/internal/views"
)

// Widget serves a frame with a step's known start, which every reader shares. A reader gets a session of their own
// only when their first touch opens the socket.
func Widget(r *request.Request) error {
	if request.IsKioskScreen(r) && r.R.Header.Get("Sec-Fetch-Dest") != "iframe" {
		return r.Redirect(views.KioskURL) // A widget's page would never start over.
	}
	policy := request.OwnContentPolicy + request.LabStyles
	if origins := r.App.EmbedOrigins; len(origins) > 0 {
		policy += "; frame-ancestors 'self' " + strings.Join(origins, " ")
	}
	r.W.Header().Set("Content-Security-Policy", policy)
	oneStep := r.Param("step") != ""
	request.EnterWidget(r, rand.Text(), oneStep)

	lesson, step := r.Course.Sandbox, 0
	if r.Param("lesson") != "" {
		var err error
		if lesson, step, err = findStep(r); err != nil {
			return r.ShowAlone(http.StatusNotFound, views.WidgetProblem(err.Error()+" "+validIDs(r)))
		}
	}
	if at := lesson.StepIndex(r.Field("at")); at >= 0 && !oneStep {
		step = at
	}
	run, err := r.Mode.Begin(lesson, step)
	if err != nil {
		return err
	}
	defer run.Close()
	return r.Show(views.Embedded(page.Layout(r.Mode, run.Screen(), controls.Initial()), r.Course))
}

// Snippet serves the HTML that an author copies to embed a step.
func Snippet(r *request.Request) error {
	lesson, step, err := findStep(r)
	if err != nil {
		return err
	}
	isLocal := address.IsOwnMachine(r.R.Host) && r.App.Site.Public.Host == ""
	return r.Show(views.Snippet(lesson, step, r.Origin(), isLocal, r.App.EmbedOrigins))
}

// findStep returns the lesson and the step in the address. If the address has no step, it returns the first.
func findStep(r *request.Request) (*play.Lesson, int, error) {
	lesson, err := r.Lesson(r.Param("lesson"))
	if err != nil || r.Param("step") == "" {
		return lesson, 0, err
	}
	if step := lesson.StepIndex(r.Param("step")); step >= 0 {
		return lesson, step, nil
	}
	return nil, 0, request.NoStep(lesson, r.Param("step"))
}

// validIDs tells a page's author what can take the place of a misspelt lesson or step.
func validIDs(r *request.Request) string {
	lesson := r.Course.Lesson(r.Param("lesson"))
	if lesson == nil {
		return "The lessons are " + words.And(r.Course.LessonIDs()) + "."
	}
	var ids []string
	for _, step := range lesson.Steps {
		ids = append(ids, step.ID.Value)
	}
	return "Its steps are " + words.And(ids) + "."
}
