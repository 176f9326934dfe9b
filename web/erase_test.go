package web

import (
	"net/http"
	"testing"

	"oplab/internal/lesson/play"
)

func TestPagesThatMissedAnEraseAreToldAndStartNothing(t *testing.T) {
	s := newLabServer(t)
	site := listen(t, s)
	laptop, phone := newVisitor(t, site), newVisitor(t, site)
	laptop.inPlayground().enter("echo mine > notes.txt")
	phone.post(find(t, laptop.post("/progress/link", "").body, linkPattern), "")
	laptop.post("/progress/erase", "")
	has(t, laptop.post("/progress/erase", "").body, "is erased")

	file := "/desk/" + play.PlaygroundID + "/file?path=/home/lab/draft.txt"
	if saved := phone.request(http.MethodPut, file, "unsaved text"); saved.StatusCode != http.StatusGone {
		t.Errorf("saving a file gave %s", saved.Status)
	}
	for _, browser := range []visitor{laptop, phone} {
		browser.connectTo(play.PlaygroundID, "play").await("load " + erasedPath)
	}
	has(t, phone.get("/playground").body, "is erased")
	if count := s.learners.Count(); count != 0 {
		t.Errorf("%d learners have come back", count)
	}

	for _, browser := range []visitor{laptop, phone} {
		has(t, browser.inPlayground().enter("cat notes.txt"), "!mine")
		has(t, browser.get(erasedPath).body, "!is erased")
	}
}
