package mode

import (
	"strings"

	"oplab/internal/lesson/play"
	"oplab/web/internal/protocol"
	"oplab/web/internal/views"
)

// Widget is the mode of a frame in someone else's page. Its readers are guests.
type Widget struct {
	Site
	View views.Widget
	// Finished holds the ids of the steps that the reader had finished when the frame loaded.
	Finished map[string]bool

	// manifests are what the page has given to a sandbox.
	manifests []byte
}

// Offers implements [Mode].
func (*Widget) Offers(id string) bool { return id == play.SandboxID || !strings.HasPrefix(id, "_") }

// Begin always takes a step's first case, so that readers play the case that they have just read.
func (w *Widget) Begin(lesson *play.Lesson, step int) (play.Run, error) {
	run, err := lesson.Begin(step)
	first := lesson.Steps[step]
	for err == nil && run.Screen().Step != first {
		err = run.Do(play.Intent{Do: play.Redraw, Step: first.ID.Value})
	}
	if err == nil {
		run.SetProgress(w.Finished, nil)
	}
	return run, err
}

// Decorate implements [Mode].
func (w *Widget) Decorate(page *views.Page) { page.Widget = &w.View }

// Intercept installs a sandbox's manifests on each new cluster. The page sends them first whenever it connects.
func (w *Widget) Intercept(tab Tab, m protocol.Message) (bool, error) {
	switch {
	case tab.Session.Lesson().ID != play.SandboxID:
		return false, nil
	case m.Manifests != nil:
		isNewCluster := tab.IsNew && w.manifests == nil
		w.manifests = m.Manifests
		if !isNewCluster {
			return true, nil
		}
	case m.Do == play.Reset && w.manifests != nil:
		if err := tab.Session.Do(m.Intent); err != nil {
			return true, err
		}
	default:
		return false, nil
	}
	return true, tab.Session.Lab("").Terminals().Install(w.manifests)
}
