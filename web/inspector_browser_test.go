package web

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestRewindAndInspectInALesson(t *testing.T) {
	b, axe := launch(t, 1440, 900, false), readAxe(t)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/lessons/tour/self-heal"))
	b.click(`.speed [data-item="4"]`)
	lost := evaluate[string](b, `document.querySelector(".pod b").title`)
	b.click(`[aria-label="Delete pod ` + lost + `"]`)
	b.until(`document.querySelectorAll(".pod.running").length === 3 && !document.querySelector('.pod b[title=%q]')`, lost)

	b.click(`.pod:last-child .peek`)
	b.sees("#inspected", "kubectl")
	b.audit(axe, "why")
	b.click(`.inspector-tabs [data-to="yaml"]`)
	b.sees(".yaml small", "kubelet")
	b.audit(axe, "yaml")
	b.click("#inspect")
	b.click(`.inspector-tabs [data-item="writes"]`)
	b.click(`.rows button[data-item^="write/"]`)
	b.sees("#inspected", "replicaset got the key")
	b.audit(axe, "trace")
	b.key(kb.Escape)
	b.until(`document.getElementById("inspector").hidden && document.activeElement.id === "inspect"`)

	b.tabTo("#time")
	b.key(kb.Home)
	b.sees("#past", "History begins at 00:00")
	b.counts(`.pod.running b[title="`+lost+`"]`, 1)
	b.key(kb.ArrowRight)
	b.counts(".pod.terminating", 1)
	b.until(`document.getElementById("time").ariaValueText.includes("you ran kubectl delete pod")`)
	b.audit(axe, "past")
	b.key(kb.End)
	b.until(`document.getElementById("past").hidden`)
	b.key(kb.Home)
	b.click("#branch")
	b.until(`document.getElementById("past").hidden && document.getElementById("time").disabled`)
	b.counts(`.pod.running b[title="`+lost+`"]`, 1)
}

func TestRewindAndInspectOnAPhone(t *testing.T) {
	b, axe := launch(t, 390, 780, true), readAxe(t)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/lessons/tour/self-heal"))
	b.tap(`[aria-label^="Delete pod shop-"]`)
	b.sees("#narration", "so it")
	b.tap("#pause")
	b.centre("#time")
	b.tabTo("#time")
	b.key(kb.Home)
	b.sees("#past", "As it was")
	b.audit(axe, "past")
	b.tap("#present")
	b.tap(".object .peek")
	b.sees("#inspected", "Why does it exist?")
	b.audit(axe, "why")
	b.tap("#inspect-close")
	b.until(`document.getElementById("inspector").hidden`)
}

func TestWriteAnOperatorAndAskWhyItIsSilent(t *testing.T) {
	b, axe := launch(t, 1440, 900, false), readAxe(t)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/lessons/write-an-operator/book"))
	b.sees(".cm-content .key", "return")
	b.click(".cm-content")
	b.inEditor()
	b.ctrl([]rune(kb.End)[0])
	b.key(kb.Tab + "if True:" + kb.Enter + `status(ticket, {"booking": airline.bok(trip)})`)
	b.click("#apply")
	b.sees("#inspected", "operator.star:15: module has no .bok field")
	b.audit(axe, "error")
	b.click(".cm-content")
	b.ctrl([]rune(kb.End)[0])
	for range len("k(trip)})") {
		b.key(kb.ArrowLeft)
	}
	b.key("o")
	b.click("#apply")
	b.sees("#coach", "That is a working operator.")
	b.click("#mishap-conflict")
	b.counts(`#mishap-conflict[aria-checked="true"]`, 1)
	b.audit(axe, "bench")

	b.click(frontConsole)
	b.run("kubectl scale deployment flight-operator -n flight-system --replicas=0")
	b.sees(".controller", "Stopped")
	b.click(".object.custom .peek")
	b.sees(".checks .failed", "is scaled to 0")
	b.audit(axe, "silent")
	b.click(`.checks [data-do="rewind"]`)
	b.sees("#inspected", "Its controller is running.")
	b.audit(axe, "before-it-stopped")

	b.do(chromedp.EmulateViewport(390, 780))
	b.click(`[data-pane="board"]`)
	b.click("#present")
	b.audit(axe, "phone")
	b.do(chromedp.EmulateViewport(1024, 768))
	b.audit(axe, "tablet")
}
