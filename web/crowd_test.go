package web

import (
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/webtest"
)

// With enough pages open, a step's lines, a command's writes and the frames all wait for the scheduler.
func TestLessonsAndTerminalsWorkInACrowd(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newServer(t))
	var pages []webtest.Socket
	for range 20 {
		page := webtest.NewVisitor(t, site).OpenStep("tour", "teach-a-kind")
		page.Await("teach-a-kind")
		pages = append(pages, page)
	}
	for _, page := range pages {
		page.Send(controls.Speed, "4")
		page.Send(play.Solve, "")
	}
	typist := webtest.NewVisitor(t, site).OpenPlayground()
	has(t, typist.Enter("kubectl create deployment web --image=nginx; kubectl get pods"), "web-")
	for _, page := range pages {
		page.Await("Step done.")
	}
}
