package web

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/views"
)

// saveNoise puts a file in the open playground that takes at least some bytes, even when it is compressed.
func (v visitor) saveNoise(size int) {
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	path := "/desk/" + play.PlaygroundID + "/file?path=/home/lab/noise.txt"
	if saved := v.request(http.MethodPut, path, base64.StdEncoding.EncodeToString(noise)); saved.StatusCode != http.StatusOK {
		v.t.Fatalf("%s: %s", saved.Status, saved.body)
	}
}

func TestAVisitorWhoSharesTooMuchIsRefusedAndCanMakeRoom(t *testing.T) {
	s := serverWith(t, Options{Data: t.TempDir(), MaxData: 8 << 20})
	ada := newVisitor(t, listen(t, s))
	ada.get("/playground")
	ada.saveNoise(270 << 10)
	s.dropIdle(0) // This saves the playground.
	page := ada.inPlayground()
	page.send(views.Share, "")
	first := find(t, page.await(sharedRoot), sharedRoot+`\w+`)
	page.enter("kubectl create configmap more")
	page.send(views.Share, "")
	page.await("does not fit in your 1 MiB of storage")
	has(t, ada.get(first).body, "Someone has shared")

	ada.post("/progress/shares/delete", "id="+find(t, ada.get("/progress").body, `name="id" value="(\w+)"`))
	has(t, ada.get(first).body, "This link does not work")
	page = ada.inPlayground()
	page.send(views.Share, "")
	page.await(sharedRoot)
}
