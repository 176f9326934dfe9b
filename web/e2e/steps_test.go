package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestEachTypeOfStepTakesRealInput(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newLabApp(t))
	s.do(chromedp.Navigate(s.site + "/lessons/sampler"))
	cards := s.step("sampler").Sort.Cards
	s.dragByMouse("#card-"+cards[0].ID.Value, "#box-"+cards[1].Box.Value)
	s.waitForText("#feedback", "Not a match.")
	s.auditScreen("pairs-wrong", "pairs")
	s.activate("#card-" + cards[1].ID.Value)
	s.activate("#box-" + cards[1].Box.Value + " .drop")
	s.waitForCount("#cards #card-"+cards[0].ID.Value, 1) // The wrong card has gone back to the pile.
	s.click("#card-" + cards[0].ID.Value)
	s.click("#box-" + cards[0].Box.Value + " .drop")
	s.click("#next.go")

	s.click("#reply-look-up-colour")
	s.key("<b>Red" + kb.Enter)
	s.waitForText(".reply small", "“<b>Red” is not what the cluster says")
	s.key(kb.Home + kb.Delete + kb.Delete + kb.Delete + kb.Enter)
	s.waitForText("#feedback", "That was the old one.")
	s.auditScreen("question-wrong", "question")
	s.ctrl('a')
	s.key("TEAL" + kb.Enter)
	s.waitForCount(".goals .met", 1)
	s.paste("echo Teal > notes.txt")
	for _, state := range []string{"true", "false"} {
		s.click("[role=switch]")
		s.waitForCount("[role=switch][aria-checked="+state+"]", 1)
	}
	s.click("#next.go")

	s.click("#move-rest")
	s.waitForText("#feedback", "It is gone.")
	s.auditScreen("control-wrong", "control")
	s.click("#move-make")
	s.waitForCount("#last-move", 1)
	s.click("#move-rest")
	s.waitForText("#control", "Round 2 of 2")
	s.click("#move-rest")
	s.click("#next.go")

	s.click("#option-gone")
	s.click("#next.go")
	s.waitForCount(".option.wrong", 1)
	s.click("#next.go[data-do=continue]")
	s.waitForText("#title", "Put it back")
	name := evaluate[string](s.browser, "document.querySelector('#text code').textContent")
	s.paste("kubectl create configmap " + name)
	s.click("#redraw")
	s.waitForText("#text", map[string]string{"north": "south", "south": "north"}[name])
	s.click("#finish")

	s.click(`a[href="/review"]`)
	s.waitForText(".leaf", "Your prediction about this was wrong.")
	s.auditScreen("review-choice", "choice")
	s.click(".option")
	s.click("#onward")
	s.waitForText(".option.right", "All along")
	s.auditScreen("review-answer", "answer")
	s.click("#onward")
	s.click("summary")
	s.auditScreen("review-recall", "recall")
	s.click("button[value=missed]")
	s.waitForText(".rows", "What runs containers?")
	s.auditScreen("review-end", "end")

	s.do(chromedp.Navigate(s.site + "/progress"))
	s.click("#make-link")
	s.waitForCount("#link", 1)
	s.auditScreen("link", "link")
	s.click(`a[href="/progress"]`)
	s.click("details:has(#erase) summary")
	s.auditScreen("progress", "progress")
	s.click("#erase")
	s.waitForText("h1", "erased")
}

func TestTheReviewsExplanationInABrowser(t *testing.T) {
	t.Parallel()
	s := newPlayer(t, newApp(t))
	s.do(chromedp.Navigate(s.site + "/lessons/tour/operator-gone"))
	s.click("#option-unnoticed ~ .option, .option:has(~ #option-unnoticed)")
	s.click("#next.go")
	s.waitForCount(".option.wrong", 1)
	s.do(chromedp.Navigate(s.site + "/review"))
	s.click(".option")
	s.click("#onward")
	s.click("#explain")
	s.waitForText(".transcript", "kubectl")
	s.auditScreen("explanation", "explanation")
}
