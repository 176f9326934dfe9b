package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestRewindAndInspectInALesson(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/lessons/tour/self-heal"))
	b.click(`.speed [data-item="4"]`)
	lost := evaluate[string](b, `document.querySelector(".pod b").title`)
	b.click(`[aria-label="Delete pod ` + lost + `"]`)
	b.waitFor(`document.querySelectorAll(".pod.running").length === 3 &&
		!document.querySelector('.pod b[title=%q]')`, lost)

	b.click(`.pod:last-child .peek`)
	b.waitForText("#inspected", "kubectl")
	b.audit("why")
	b.click(`.inspector-tabs [data-to="yaml"]`)
	b.waitForText(".yaml small", "kubelet")
	b.audit("yaml")
	b.click("#inspect")
	b.click(`.inspector-tabs [data-item="writes"]`)
	b.click(`.rows button[data-item^="write/"]`)
	b.waitForText("#inspected", "replicaset got the key")
	b.audit("trace")
	b.key(kb.Escape)
	b.waitFor(`document.getElementById("inspector").hidden && document.activeElement.id === "inspect"`)

	b.tabTo("#time")
	b.key(kb.Home)
	b.waitForText("#past", "History begins at 00:00")
	b.waitForCount(`.pod.running b[title="`+lost+`"]`, 1)
	b.key(kb.ArrowRight)
	b.waitForCount(".pod.terminating", 1)
	b.waitFor(`document.getElementById("time").ariaValueText.includes("you ran kubectl delete pod")`)
	b.audit("past")
	b.key(kb.End)
	b.waitFor(`document.getElementById("past").hidden`)
	b.key(kb.Home)
	b.click("#branch")
	b.waitFor(`document.getElementById("past").hidden && document.getElementById("time").disabled`)
	b.waitForCount(`.pod.running b[title="`+lost+`"]`, 1)
}

func TestRewindAndInspectOnAPhone(t *testing.T) {
	t.Parallel()
	b := launch(t, 390, 780, true)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/lessons/tour/self-heal"))
	b.tap(`[aria-label^="Delete pod shop-"]`)
	b.waitForText("#narration", "so it")
	b.tap("#pause")
	b.centre("#time")
	b.tabTo("#time")
	b.key(kb.Home)
	b.waitForText("#past", "As it was")
	b.audit("past")
	b.tap("#present")
	b.tap(".object .peek")
	b.waitForText("#inspected", "Why does it exist?")
	b.audit("why")
	b.tap("#inspect-close")
	b.waitFor(`document.getElementById("inspector").hidden`)
}

func TestWriteAnOperatorAndAskWhyItIsSilent(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/lessons/write-an-operator/book"))
	b.waitForText(".cm-content .key", "return")
	b.click(".cm-content")
	b.waitForEditor()
	b.ctrl([]rune(kb.End)[0])
	b.key(kb.Tab + "if True:" + kb.Enter + `status(ticket, {"booking": airline.bok(trip)})`)
	b.click("#apply")
	b.waitForText("#inspected", "operator.star:15: module has no .bok field")
	b.audit("error")
	b.click(".cm-content")
	b.ctrl([]rune(kb.End)[0])
	for range len("k(trip)})") {
		b.key(kb.ArrowLeft)
	}
	b.key("o")
	b.click("#apply")
	b.waitForText("#feedback", "That is a working operator.")
	b.click("#fault-conflict")
	b.waitForCount(`#fault-conflict[aria-checked="true"]`, 1)
	b.audit("board-area")

	b.click(frontConsole)
	b.run("kubectl scale deployment flight-operator -n flight-system --replicas=0")
	b.waitForText(".controller", "Stopped")
	b.click(".object.custom .peek")
	b.waitForText(".checks .failed", "is scaled to 0")
	b.audit("silent")
	b.click(`.checks [data-do="rewind"]`)
	b.waitForText("#inspected", "Its controller is running.")
	b.audit("before-it-stopped")

	b.do(chromedp.EmulateViewport(390, 780))
	b.click(`[data-pane="board"]`)
	b.click("#present")
	b.audit("phone")
	b.do(chromedp.EmulateViewport(1024, 768))
	b.audit("tablet")
}
