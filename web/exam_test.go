package web

import (
	"regexp"
	"testing"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/secrets"
	"oplab/web/internal/webtest"
)

// switchTask does what a page does when another task is chosen.
func switchTask(v webtest.Visitor, from webtest.Socket, task string) webtest.Socket {
	from.Send(play.Open, task)
	from.Await("load /exam/resume")
	return v.Connect(play.ExamID, task)
}

func TestEachTaskHasItsOwnFilesKubeconfigAndCommands(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := labServerIn(t, data)
	v := webtest.Visit(t, server).WithToken(fixtureToken)
	v.Post("/exam", "")
	first := v.Connect(play.ExamID, "1")
	first.Enter("kubectl create namespace team; kubectl config set-context --current --namespace=team; " +
		"echo one > notes")
	first.Start("helm install web cert-manager --repo https://charts.jetstack.io --set crds.enabled=true --wait; " +
		"echo ended > flag")

	second := switchTask(v, first, "2")
	has(t, second.Enter("cat notes; kubectl get configmaps"), "No such file", "word", "!helm")
	has(t, v.SaveFile(play.ExamID, "notes&task=2", "two").Status, "200")
	exam := server.app.Learners.Find(secrets.Digest(fixtureToken))[play.ExamID]
	must(t, exam.Do(play.Intent{Do: controls.Speed, Item: webtest.TopSpeed}))
	eventually(t, func() bool { return v.Get("/workspace/"+play.ExamID+"/file?path=flag&task=1").Text == "ended\n" })
	server.Close()

	v.Site = webtest.Listen(t, labServerIn(t, data))
	second = v.Connect(play.ExamID, "2")
	has(t, second.Enter("cat notes"), "two")
	has(t, switchTask(v, second, "1").Enter("cat notes; helm list"), "one", "team", "deployed")
}

func TestAResetInTheExamCanBeUndone(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	s := v.StartExam("a", "b")
	s.Send(play.Reset, "")
	has(t, s.Enter("kubectl get configmaps -o name"), "!configmap/a")
	s.Send(play.Undo, "")
	has(t, s.Enter("kubectl get configmaps"), "\na ", "\nb ")
	s.HandIn()
	has(t, v.Get("/exam/report").Text, "You scored 50%")
}

func TestTheExamSendsNoAnswersAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	first := labServerIn(t, data)
	v := webtest.Visit(t, first)
	has(t, v.Get("/exam/1").Text, "Start the exam")
	has(t, v.Get("/lessons/_exam/two-maps").Text, "There is no page")
	page := v.Post("/exam", "clock=on").Text
	deadline := regexp.MustCompile(`data-deadline="\d+"`).FindString(page)
	has(t, page, "Two ConfigMaps", "data-deadline", "!The first one exists", "!two-maps", "!Hint", "!API server")

	s := v.Connect(play.ExamID, "1")
	s.Enter("kubectl create configmap a")
	for do, want := range map[string]string{play.Solve: "no action", play.Hint: "no action", "pause": "real time"} {
		s.Send(do, "")
		s.Await(want)
	}
	s.Send(play.Continue, "")
	s.Await("load /exam/resume")
	s = v.Connect(play.ExamID, "2")
	has(t, s.Await("What does it hold?"), "!marmalade")
	s.Reply("word", "jam")
	has(t, s.Await("Saved: jam"), "!marmalade", "!cluster says")
	first.Close()

	v.Site = webtest.Listen(t, labServerIn(t, data))
	has(t, v.Post("/exam", "").Text, deadline, "Saved: jam")
	s = v.Connect(play.ExamID, "2")
	s.Send(play.HandIn, "")
	s.Await("/exam/report")
	has(t, v.Get("/exam/1").Text, "You scored 25%", "1 of 2", "The first one exists", `href="/lessons/sampler"`)
	has(t, v.Post("/exam", "").Text, "No clock", "Two ConfigMaps")
}
