package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"oplab/web/internal/webtest"
)

// holdOn picks a step in the console's list by typing the start of its line.
func (b *browser) holdOn(line string) {
	b.t.Helper()
	b.tabTo("#held-step")
	b.key(line)
	b.waitFor("document.activeElement.selectedOptions[0].text.startsWith(%q)", line)
	b.click("#hold")
}

func TestATeacherAndThreeLearners(t *testing.T) {
	t.Parallel()
	console := launch(t, 1440, 900, false)
	config := configIn(t.TempDir())
	site := newProxy(t, webtest.Open(t, builtinCourse(t), config))
	room := withHost(site.URL, "room")

	console.do(chromedp.Navigate(room + "/teach"))
	console.audit("teach")
	console.click("#onward")
	code := console.text("#class-code")
	projector := openTab(console.ctx, t, 1440, 900, false, chromedp.WithNewWindow(true))
	projector.do(chromedp.Navigate(evaluate[string](console, "document.getElementById('open-projector').href")))
	projector.waitForText("#join-address", strings.TrimPrefix(room, "http://")+"/join")
	projector.waitFor("document.querySelector('.qr').naturalWidth")
	projector.audit("projector-empty")

	// Three learners join: one by the QR code on a phone, and two by typing the code in different ways.
	ada := console.newSession(390, 780, true)
	ben := console.newSession(1280, 720, false)
	sum := console.newSession(1280, 720, false) // This learner's nickname is a spreadsheet's formula.
	everyone := []*browser{ada, ben, sum}
	ada.do(chromedp.Navigate(evaluate[string](projector, "document.querySelector('.qr').dataset.address")))
	ada.audit("join")
	ada.tap("#nickname")
	ada.insert("Ada")
	ada.tap("#onward")
	for b, typed := range map[*browser]string{
		ben: strings.ToLower(code) + "\tBen",
		sum: strings.ReplaceAll(code, " ", "") + "\t=1+1",
	} {
		b.do(chromedp.Navigate(room + "/join"))
		b.click("#code")
		b.key(typed + kb.Enter)
	}
	projector.waitForText("#attendance", "3 in the room")
	ada.waitForText("h1", "You are in")
	ada.audit("class-home")

	// Two of them work at their own pace, and make the same mistake.
	for _, b := range []*browser{ben, sum} {
		b.do(chromedp.Navigate(room + "/lessons/tour/install-order"))
		b.click(`.speed [data-item="4"]`)
		b.click("#next")
		b.waitForText("#feedback", "Look at the shelf.")
		b.waitForText("#next", "Run again")
		b.click("#next")
	}
	console.waitForText("#jams", "=1+1 and Ben keep meeting")
	projector.waitForText("#jam", `no matches for kind "Cluster"`)
	has(t, projector.text("body"), "!Ben", "!Ada")
	projector.click("#names")
	projector.waitForText("#floor", "Ada")
	projector.click("#hint")
	ben.waitForText("#teachers-note", "A hint from your teacher")
	projector.audit("projector-stuck")
	console.audit("console-stuck")
	ben.audit("hinted")
	ben.click("#dismiss")
	ben.waitForCount("#teachers-note", 0)

	// The teacher holds the class on a step, pauses it, and runs a drill.
	console.holdOn("1.1, step 4")
	for _, b := range everyone {
		b.waitForText("#title", "Try to get rid of a pod")
	}
	console.click("#pause")
	ada.waitForText("#paused", "Eyes up")
	ada.audit("paused")
	console.waitForText("#pause", "Let them go on")
	console.click("#pause")
	ada.waitForCount("#paused", 0)
	ada.tap(`[aria-label^="Delete pod shop-"]`)
	console.waitForText("#headway", "1 of 3 are done")
	ada.audit("held")
	console.click("#fault-nodes")
	console.answerDialogs(true)
	console.click("#break")
	console.waitForText("#notice", "Broke 3 clusters.")
	for _, b := range everyone {
		b.waitForText("#teachers-note", "No pod can start.")
		b.waitForCount(".unplaced .pod", 3)
	}
	ben.click(`[aria-label="Reopen dev-worker"]`)
	ben.waitForCount("#node-dev-worker .pod.running", 3)

	console.click("#roster li:last-child summary")
	console.click("#roster li:last-child a")
	console.waitForCount("#looking #node-dev-worker .pod.running", 3)
	ben.waitForText("#watched", "looking at your board")
	console.audit("look")
	console.click("#back")
	ben.waitForCount("#watched", 0)

	// The learners vote, and the server restarts in the middle of the vote.
	console.click("#onward")
	console.waitForText("#held-step option:checked", "1.1, step 5")
	ada.tap("#option-built-in")
	ada.waitForCount("#option-built-in input:checked", 1)
	ada.waitForCount("#teachers-note", 0)
	ben.click("#option-nobody")
	projector.waitForText("#headway", "2 of 3 have voted")
	site.stop()
	for _, b := range append(everyone, projector, console) {
		b.waitForText("#notice", "Reconnecting")
	}
	site.restore(webtest.Open(t, builtinCourse(t), config))
	for _, b := range append(everyone, projector, console) {
		b.waitFor(`!document.getElementById("notice").textContent.includes("Reconnecting")`)
	}
	ben.do(chromedp.Reload())
	ben.waitForText("#class-bar", "Ben")
	ben.waitForCount("#option-nobody input:checked", 1)
	sum.click("#option-built-in")
	projector.waitForText("#headway", "3 of 3 have voted")
	projector.waitForText("#votes-built-in b", "2")
	projector.waitForCount("#tally .right", 0)
	projector.audit("projector-vote")
	ada.audit("voting")

	projector.click("#vote-again")
	projector.waitForText("#votes-built-in", "was 2")
	for b, option := range map[*browser]string{ada: "nobody", ben: "nobody", sum: "api-server"} {
		b.waitForCount(".option input:checked", 0)
		b.click("#option-" + option)
	}
	projector.waitForText("#headway", "3 of 3 have voted")
	projector.click("#run")
	projector.waitForText("#votes-nobody.right", "What happens")
	projector.waitForText("#explanation", "A minute passed")
	projector.audit("projector-run")
	console.audit("console-run")

	rows := webtest.Rows(t, evaluate[string](console, `fetch(document.getElementById("results").href)
		.then(r => r.arrayBuffer()).then(b => new TextDecoder("utf-8", {ignoreBOM: true}).decode(b))`))
	for i, want := range []string{"Nickname|Votes|Right votes|", "'=1+1|1|0|", "Ada|1|1|", "Ben|1|1|"} {
		if len(rows) != 4 || !strings.HasPrefix(rows[i], want) {
			t.Errorf("want %s in %q", want, rows)
		}
	}
	tourColumn := slices.Index(strings.Split(rows[0], "|"), "Steps done of 8: 1.1 The tour")
	if strings.Split(rows[2], "|")[tourColumn] != "1" {
		t.Errorf("Ada's finished step is not in %q", rows)
	}
	console.do(chromedp.EmulateViewport(390, 780))
	console.audit("console-phone")
}

func TestTheConsoleAsksBeforeItEndsAnExam(t *testing.T) {
	t.Parallel()
	console := launch(t, 1366, 768, false)
	c := webtest.Visit(t, newLabApp(t).Handler).CreateClass("lesson=sampler")
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	link := find(t, c.Get(c.Console).Text, `/teach/\w+/link/\w+`)
	console.do(chromedp.Navigate(withHost(c.Site, "room") + link))
	console.do(chromedp.Navigate(withHost(c.Site, "room") + "/teach"))
	console.audit("teach-again")
	console.click("#taught a")
	console.click("#exam")
	console.waitForText("#pace", "The exam is set")
	ada.StartExam("a").HandIn()
	must(t, ben.StartExam("a", "b").CloseNow())
	console.waitForText("#headway", "1 of 2 have handed in")

	console.answerDialogs(false)
	console.click("#roam")
	console.waitFor(`questions.length === 1 && questions[0].includes("Still working: Ben.")`)
	console.click("#hold")
	console.waitFor(`questions.length === 2`)
	c.WantRows("Ada|0|0|0|25|0", "Ben|0|0|0||0")
	console.answerDialogs(true)
	console.click("#roam")
	console.waitForText("#scores", "50%")

	console.waitForText("#exam", "Set another exam")
	console.click("#exam")
	console.waitForText("#scores", "Exam 2")
	ben.StartExam()
	console.waitForText("#scores", "Working")
	console.audit("console-scores")
	console.do(chromedp.EmulateViewport(360, 740))
	console.audit("console-scores-phone")
	console.do(chromedp.Navigate(withHost(c.Site, "room") + "/teach"))
	console.audit("teach-again-phone")
}
