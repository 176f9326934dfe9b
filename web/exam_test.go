package web

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

// turnTo does what a page does when another task is chosen.
func (v visitor) turnTo(from socket, task string) socket {
	from.send(play.Open, task)
	from.await("load /exam/resume")
	return v.connectTo(play.ExamID, task)
}

func TestEachTaskHasItsOwnFilesKubeconfigAndCommands(t *testing.T) {
	data := t.TempDir()
	server := labServerIn(t, data)
	v := newVisitor(t, listen(t, server)).as(fixtureToken)
	v.post("/exam", "")
	first := v.connectTo(play.ExamID, "1")
	first.enter("kubectl create namespace team; kubectl config set-context --current --namespace=team; echo one > notes")
	first.start("helm install web cert-manager --repo https://charts.jetstack.io --set crds.enabled=true --wait; echo ended > flag")

	second := v.turnTo(first, "2")
	has(t, second.enter("cat notes; kubectl get configmaps"), "No such file", "word", "!helm")
	has(t, v.save(play.ExamID, "notes&task=2", "two").Status, "200")
	must(t, server.learners.Find(store.Digest(fixtureToken))[play.ExamID].Do(play.Intent{Do: live.Speed, Item: "4"}))
	eventually(t, func() bool { return v.get("/desk/"+play.ExamID+"/file?path=flag&task=1").body == "ended\n" })
	server.Close()

	v.site = listen(t, labServerIn(t, data))
	second = v.connectTo(play.ExamID, "2")
	has(t, second.enter("cat notes"), "two")
	has(t, v.turnTo(second, "1").enter("cat notes; helm list"), "one", "team", "deployed")
}

func TestTheAnswerOnTheScreenIsTheOneThatIsMarked(t *testing.T) {
	s := newStudent(t, newLabServer(t))
	start := func() {
		s.do(chromedp.Navigate(s.site + "/exam"))
		s.click("#onward")
		s.click("#task-2")
		s.click("#reply-2-word")
	}
	// The exam ends while the cursor is in the field, as it does when the time runs out.
	end := func(saved, score string) {
		s.until("document.querySelector('#reply-2-word').defaultValue === %q", saved)
		must(t, s.session(play.ExamID).Do(play.Intent{Do: play.HandIn}))
		s.sees("h1", "You scored "+score)
	}
	start()
	s.key("marmalade")
	end("marmalade", "50%")

	start()
	s.key("marmalade" + kb.Enter)
	s.paste("kubectl delete configmap word")
	s.prints("deleted")
	s.click("#reset")
	s.sees("#undo-bar", "Reset gave you")
	s.look("reset", "exam reset")
	end("marmalade", "50%")

	start()
	s.key("marmalade" + kb.Enter)
	s.sees(".reply small", "Saved: marmalade")
	s.ctrl('a')
	s.key(kb.Backspace)
	end("", "0%")
}

func TestAnExamSavesNanosTextAndDiscardTakesThatBack(t *testing.T) {
	s := newStudent(t, newLabServer(t))
	s.do(chromedp.Navigate(s.site + "/exam"))
	s.click("#onward")
	s.paste("echo -n old > answer.txt; nano answer.txt")
	s.inEditor()
	s.key("new ")
	holds := func(want string) {
		eventually(t, func() bool {
			text, _, _ := s.session(play.ExamID).Lab("1").Desk().Read("answer.txt")
			return string(text) == want
		})
	}
	holds("new old")
	s.click("#drop-edit")
	holds("old")
}

func TestAnExamsEditorSavesAsItIsTypedInAndStaysInItsTask(t *testing.T) {
	s := newStudent(t, newLabServer(t))
	s.do(chromedp.Navigate(s.site + "/exam"))
	s.click("#onward")
	s.counts(frontConsole+" .xterm-rows", 1) // The list of files works once the lab's scripts have loaded.
	s.click("#show-files")
	s.click("#new-name")
	s.key("answer.txt" + kb.Enter)
	s.inEditor()
	s.key("typed here")
	eventually(t, func() bool {
		text, _, _ := s.session(play.ExamID).Lab("1").Desk().Read("answer.txt")
		return string(text) == "typed here"
	})
	s.click("#task-2")
	s.sees("#title", "A word")
	s.counts(frontConsole+" .xterm-rows", 1)
	s.counts("#editor.in-use", 0)
	s.click("#task-1")
	s.sees(".cm-content", "typed here")
}
