package web

import (
	"testing"

	"oplab/internal/lesson/play"
)

// With enough pages open, lines, writes and frames all queue for turns.
func TestLessonsAndTerminalsWorkInACrowd(t *testing.T) {
	site := listen(t, newServer(t))
	var pages []socket
	for range 20 {
		v := newVisitor(t, site)
		v.get("/lessons/tour/teach-a-kind")
		page := v.connect("teach-a-kind")
		page.await("teach-a-kind")
		pages = append(pages, page)
	}
	for _, page := range pages {
		page.send("speed", "4")
		page.send(play.Solve, "")
	}
	typist := newVisitor(t, site).inPlayground()
	has(t, typist.enter("kubectl create deployment web --image=nginx; kubectl get pods"), "web-")
	for _, page := range pages {
		page.await("Step done.")
	}
}
