package web

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/views"
	"oplab/web/internal/webtest"
)

// saveNoise saves a file in the open playground. The file takes at least size bytes, even when it is compressed.
func saveNoise(v webtest.Visitor, size int) {
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	saved := v.SaveFile(play.PlaygroundID, "/home/lab/noise.txt", base64.StdEncoding.EncodeToString(noise))
	if saved.StatusCode != http.StatusOK {
		v.T.Fatalf("%s: %s", saved.Status, saved.Text)
	}
}

func TestAVisitorWhoSharesTooMuchIsRefusedAndCanMakeRoom(t *testing.T) {
	t.Parallel()
	s := serverWith(t, Options{Data: t.TempDir(), MaxData: 8 << 20})
	ada := webtest.Visit(t, s)
	ada.Get("/playground")
	saveNoise(ada, 270<<10)
	s.app.DropIdle(0) // This saves the playground.
	page := ada.OpenPlayground()
	first := page.Share()
	page.Enter("kubectl create configmap more")
	page.Send(views.Share, "")
	page.Await("does not fit in your 1 MiB of storage")
	has(t, ada.Get(first).Text, "Someone has shared")

	ada.Post("/progress/shares/delete", "id="+find(t, ada.Get("/progress").Text, `name="id" value="(\w+)"`))
	has(t, ada.Get(first).Text, "This link does not work")
	ada.OpenPlayground().Share()
}
