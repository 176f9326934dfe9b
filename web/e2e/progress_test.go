package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"oplab/internal/lesson/play"
	"oplab/web/internal/webtest"
)

func TestTheProgressPagesFitAndTheLinkCanBeCopied(t *testing.T) {
	t.Parallel()
	for _, width := range []int64{360, 1366} {
		t.Run(fmt.Sprint(width), func(t *testing.T) { useProgressPages(t, launch(t, width, 740, false)) })
	}
}

func useProgressPages(t *testing.T, b *browser) {
	laptop := webtest.Visit(t, newLabApp(t).Handler)
	page := laptop.OpenPlayground()
	page.Enter("echo laptop > notes.txt")
	shared := page.Share()
	link := laptop.PrivateLink()

	b.do(chromedp.Navigate(laptop.Site + "/playground"))
	b.waitFor(`document.querySelector("#story").dataset.lesson === %q`, play.PlaygroundID)
	webtest.NewVisitor(t, laptop.Site).WithToken(b.cookie()).OpenPlayground().Enter("echo phone > notes.txt")
	b.do(chromedp.Navigate(laptop.Site + link))
	b.waitForText("main", "in both browsers")
	b.audit("merge")
	b.click("#onward")
	b.waitForText("#copies", "Other copies")
	b.waitForText("main", "KiB. It was last changed on ")
	b.audit("copies")

	b.click("#storage ~ section summary")
	b.audit("storage")
	b.click("#storage ~ section .danger")
	b.waitForCount("#storage ~ section", 0)
	has(t, laptop.Get(shared).Text, "This link does not work")

	b.click("#show-link")
	b.waitForText("h1", "Your private link")
	b.click("summary")
	b.click("#replace-link")
	b.waitForCount("#link", 1)
	before := evaluate[string](b, `document.querySelector("#link").value`)
	b.do(chromedp.Navigate(laptop.Site + "/progress/link"))
	b.click("#copy")
	b.waitForText("#notice", "Copied")
	b.waitFor(`document.querySelector("#link").value === %q`, before)
	b.audit("link")
}
