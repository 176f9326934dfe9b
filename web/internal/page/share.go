package page

import (
	"sync/atomic"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

// sharing is the state of a page's Share dialog. It is safe for concurrent use.
type sharing struct {
	session *session.Session
	// publish is nil where nothing can be shared.
	publish func() (url string, err error)
	// link is the latest link that the page has made, or nil.
	link atomic.Pointer[sharedLink]
	// problem is nil unless the latest try has failed.
	problem atomic.Pointer[string]
}

// sharedLink leads to a copy of one version of the cluster and the files.
type sharedLink struct {
	url     string
	version session.Version
}

// makeLink shares what the session shows, unless the page has a link to that already.
func (s *sharing) makeLink() {
	if s.publish == nil {
		s.problem.Store(new(session.ErrCannotShare.Error()))
		return
	}
	s.problem.Store(nil)
	var version session.Version
	s.session.Show(func(screen play.Screen, _ controls.State) { version = s.session.Version(screen) })
	if last := s.link.Load(); last != nil && last.version == version {
		return
	}
	url, err := s.publish()
	if err != nil {
		s.problem.Store(new(err.Error()))
		return
	}
	s.link.Store(&sharedLink{url, version})
}

// decorate is called with the session's lock held.
func (s *sharing) decorate(view *views.Page, screen play.Screen) {
	if link := s.link.Load(); link != nil {
		view.Shared = link.url
		view.SharedIsOld = link.version != s.session.Version(screen)
	}
	if problem := s.problem.Load(); problem != nil {
		view.ShareProblem = *problem
	}
}
