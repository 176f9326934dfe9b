package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestThreeOperatorsFromTheCatalogLeaveTheBoardReadable(t *testing.T) {
	t.Parallel()
	b := openPlayground(t)
	choose := func(offer, command int, prints string) {
		entry := fmt.Sprintf("#catalog details:nth-child(%d)", offer)
		b.click(frontConsole)
		b.waitForPrompt("$ ")
		b.click("#show-catalog")
		if !evaluate[bool](b, "document.querySelector(%q).open", entry) {
			b.click(entry + " summary")
		}
		if offer == 3 && command == 1 {
			b.audit("catalog")
		}
		b.click(fmt.Sprintf("%s .command:nth-of-type(%d) button", entry, command))
		b.waitForOutput(prints)
	}
	choose(3, 1, "has been added")
	choose(3, 2, "Gateway API")
	choose(3, 3, "certificate.cert-manager.io/web created")
	choose(4, 1, "cnpg-validating-webhook-configuration serverside-applied")
	choose(4, 2, "successfully rolled out")
	choose(4, 3, "cluster-example created")
	choose(7, 1, "namespace/argocd created")
	choose(7, 2, "statefulset.apps/argocd-application-controller serverside-applied")
	choose(7, 3, "guestbook created")
	b.waitForText("#strips", "guestbook")
	b.waitFor(`document.querySelectorAll("#strips .strip").length <= 7 &&
		document.querySelectorAll(".shelf .learned").length <= 5`)
	b.waitFor(`(ids => new Set(ids).size === ids.length)([...document.querySelectorAll("[id]")].map(e => e.id))`)
	b.audit("board")

	b.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
	b.click(`[data-pane="board"]`)
	b.audit("phone-board")
	b.click(`[data-pane="tasks"]`)
	b.click("#show-catalog")
	b.audit("phone-catalog")
}
