package web

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func (b *browser) text(selector string) string {
	b.t.Helper()
	b.until("document.querySelector(%q)", selector)
	return evaluate[string](b, "document.querySelector(%q).textContent", selector)
}

// holdOn picks a step in the console's list by typing the start of its line.
func (b *browser) holdOn(line string) {
	b.t.Helper()
	b.tabTo("#held-step")
	b.key(line)
	b.until("document.activeElement.selectedOptions[0].text.startsWith(%q)", line)
	b.click("#hold")
}

// answers replies to every question that the page asks from now on, and keeps the questions in window.questions.
func (b *browser) answers(yes bool) {
	b.t.Helper()
	evaluate[bool](b, "window.questions = []; window.confirm = text => { questions.push(text); return %t }; true", yes)
}

func TestATeacherAndThreeLearners(t *testing.T) {
	console, axe, data := launch(t, 1440, 900, false), readAxe(t), t.TempDir()
	builtin, err := course()
	must(t, err)
	site := plugIn(t, serverOf(t, builtin, data))
	room := named(site.URL, "room")

	console.do(chromedp.Navigate(room + "/teach"))
	console.audit(axe, "teach")
	console.click("#onward")
	code := console.text("#class-code")
	projector := openTab(console.ctx, t, 1440, 900, false, chromedp.WithNewWindow(true))
	projector.do(chromedp.Navigate(evaluate[string](console, "document.getElementById('open-projector').href")))
	projector.sees("#join-address", strings.TrimPrefix(room, "http://")+"/join")
	projector.until("document.querySelector('.qr').naturalWidth")
	projector.audit(axe, "projector-empty")

	// They join: by the QR code on a phone, and by typing the code in two ways.
	ada, ben, sum := console.stranger(390, 780, true), console.stranger(1280, 720, false), console.stranger(1280, 720, false)
	everyone := []*browser{ada, ben, sum}
	ada.do(chromedp.Navigate(evaluate[string](projector, "document.querySelector('.qr').dataset.address")))
	ada.audit(axe, "join")
	ada.tap("#nickname")
	ada.insert("Ada")
	ada.tap("#onward")
	for b, typed := range map[*browser]string{ben: strings.ToLower(code) + "\tBen", sum: strings.ReplaceAll(code, " ", "") + "\t=1+1"} {
		b.do(chromedp.Navigate(room + "/join"))
		b.click("#code")
		b.key(typed + kb.Enter)
	}
	projector.sees("#attendance", "3 in the room")
	ada.sees("h1", "You are in")
	ada.audit(axe, "class-home")

	// Two of them roam to the same mistake.
	for _, b := range []*browser{ben, sum} {
		b.do(chromedp.Navigate(room + "/lessons/tour/install-order"))
		b.click(`.speed [data-item="4"]`)
		b.click("#next")
		b.sees("#coach", "Look at the shelf.")
		b.sees("#next", "Run again")
		b.click("#next")
	}
	console.sees("#jams", "=1+1 and Ben keep meeting")
	projector.sees("#jam", `no matches for kind "Cluster"`)
	has(t, projector.text("body"), "!Ben", "!Ada")
	projector.click("#names")
	projector.sees("#floor", "Ada")
	projector.click("#hint")
	ben.sees("#teachers-note", "A hint from your teacher")
	projector.audit(axe, "projector-stuck")
	console.audit(axe, "console-stuck")
	ben.audit(axe, "hinted")
	ben.click("#dismiss")
	ben.counts("#teachers-note", 0)

	// The room is held on a step, paused, and drilled.
	console.holdOn("1.1, step 4")
	for _, b := range everyone {
		b.sees("#title", "Try to get rid of a pod")
	}
	console.click("#pause")
	ada.sees("#paused", "Eyes up")
	ada.audit(axe, "paused")
	console.sees("#pause", "Let them go on")
	console.click("#pause")
	ada.counts("#paused", 0)
	ada.tap(`[aria-label^="Delete pod shop-"]`)
	console.sees("#headway", "1 of 3 are done")
	ada.audit(axe, "held")
	console.click("#fault-nodes")
	console.answers(true)
	console.click("#break")
	console.sees("#notice", "Broke 3 clusters.")
	for _, b := range everyone {
		b.sees("#teachers-note", "No pod can start.")
		b.counts(".unplaced .pod", 3)
	}
	ben.click(`[aria-label="Reopen dev-worker"]`)
	ben.counts("#node-dev-worker .pod.running", 3)

	console.click("#roster li:last-child summary")
	console.click("#roster li:last-child a")
	console.counts("#looking #node-dev-worker .pod.running", 3)
	ben.sees("#watched", "looking at your board")
	console.audit(axe, "look")
	console.click("#back")
	ben.counts("#watched", 0)

	// They vote, and the server restarts in the middle of it.
	console.click("#onward")
	console.sees("#held-step option:checked", "1.1, step 5")
	ada.tap("#option-built-in")
	ada.counts("#option-built-in input:checked", 1)
	ada.counts("#teachers-note", 0)
	ben.click("#option-nobody")
	projector.sees("#headway", "2 of 3 have voted")
	site.cut().Close()
	for _, b := range append(everyone, projector, console) {
		b.sees("#notice", "Reconnecting")
	}
	site.server.Store(serverOf(t, builtin, data))
	for _, b := range append(everyone, projector, console) {
		b.until(`!document.getElementById("notice").textContent.includes("Reconnecting")`)
	}
	ben.do(chromedp.Reload())
	ben.sees("#class-bar", "Ben")
	ben.counts("#option-nobody input:checked", 1)
	sum.click("#option-built-in")
	projector.sees("#headway", "3 of 3 have voted")
	projector.sees("#votes-built-in b", "2")
	projector.counts("#tally .right", 0)
	projector.audit(axe, "projector-vote")
	ada.audit(axe, "voting")

	projector.click("#vote-again")
	projector.sees("#votes-built-in", "was 2")
	for b, option := range map[*browser]string{ada: "nobody", ben: "nobody", sum: "api-server"} {
		b.counts(".option input:checked", 0)
		b.click("#option-" + option)
	}
	projector.sees("#headway", "3 of 3 have voted")
	projector.click("#run")
	projector.sees("#votes-nobody.right", "What happens")
	projector.sees("#explanation", "A minute passed")
	projector.audit(axe, "projector-run")
	console.audit(axe, "console-run")

	rows := rowsOf(t, evaluate[string](console,
		`fetch(document.getElementById("results").href).then(r => r.arrayBuffer()).then(b => new TextDecoder("utf-8", {ignoreBOM: true}).decode(b))`))
	for i, want := range []string{"Nickname|Votes|Right votes|", "'=1+1|1|0|", "Ada|1|1|", "Ben|1|1|"} {
		if len(rows) != 4 || !strings.HasPrefix(rows[i], want) {
			t.Errorf("want %s in %q", want, rows)
		}
	}
	if tour := slices.Index(strings.Split(rows[0], "|"), "Steps done of 8: 1.1 The tour"); strings.Split(rows[2], "|")[tour] != "1" {
		t.Errorf("Ada's finished step is not in %q", rows)
	}
	console.do(chromedp.EmulateViewport(390, 780))
	console.audit(axe, "console-phone")
}

func TestTheConsoleAsksBeforeItEndsAnExam(t *testing.T) {
	console, axe := launch(t, 1366, 768, false), readAxe(t)
	c := newVisitor(t, listen(t, newLabServer(t))).teach("lesson=sampler")
	ada, ben := c.admits("Ada"), c.admits("Ben")
	link := find(t, c.get(c.console).body, `/teach/\w+/link/\w+`)
	console.do(chromedp.Navigate(named(c.site, "room") + link))
	console.do(chromedp.Navigate(named(c.site, "room") + "/teach"))
	console.audit(axe, "teach-again")
	console.click("#taught a")
	console.click("#exam")
	console.sees("#pace", "The exam is set")
	ada.startsExam("a").handIn()
	must(t, ben.startsExam("a", "b").CloseNow())
	console.sees("#headway", "1 of 2 have handed in")

	console.answers(false)
	console.click("#roam")
	console.until(`questions.length === 1 && questions[0].includes("Still working: Ben.")`)
	console.click("#hold")
	console.until(`questions.length === 2`)
	c.wantRows("Ada|0|0|0|25|0", "Ben|0|0|0||0")
	console.answers(true)
	console.click("#roam")
	console.sees("#scores", "50%")

	console.sees("#exam", "Set another exam")
	console.click("#exam")
	console.sees("#scores", "Exam 2")
	ben.startsExam()
	console.sees("#scores", "Working")
	console.audit(axe, "console-scores")
	console.do(chromedp.EmulateViewport(360, 740))
	console.audit(axe, "console-scores-phone")
	console.do(chromedp.Navigate(named(c.site, "room") + "/teach"))
	console.audit(axe, "teach-again-phone")
}
