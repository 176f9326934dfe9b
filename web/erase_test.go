package web

import (
	"net/http"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/views"
	"oplab/web/internal/webtest"
)

func TestPagesThatMissedAnEraseAreToldAndStartNothing(t *testing.T) {
	t.Parallel()
	s := newLabServer(t)
	site := webtest.Listen(t, s)
	laptop, phone := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	laptop.OpenPlayground().Enter("echo mine > notes.txt")
	phone.Post(laptop.PrivateLink(), "")
	laptop.Post("/progress/erase", "")
	has(t, laptop.Post("/progress/erase", "").Text, "is erased")

	file := "/workspace/" + play.PlaygroundID + "/file?path=/home/lab/draft.txt"
	if saved := phone.Request(http.MethodPut, file, "unsaved text"); saved.StatusCode != http.StatusGone {
		t.Errorf("saving a file gave %s", saved.Status)
	}
	for _, browser := range []webtest.Visitor{laptop, phone} {
		browser.Connect(play.PlaygroundID, "play").Await("load " + views.ErasedURL)
	}
	has(t, phone.Get("/playground").Text, "is erased")
	if count := s.app.Learners.Count(); count != 0 {
		t.Errorf("%d learners have come back", count)
	}

	for _, browser := range []webtest.Visitor{laptop, phone} {
		has(t, browser.OpenPlayground().Enter("cat notes.txt"), "!mine")
		has(t, browser.Get(views.ErasedURL).Text, "!is erased")
	}
}
