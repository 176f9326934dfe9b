package web

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"oplab/internal/lesson/play"
	"oplab/web/internal/views"
)

const linkPattern = `/progress/link/\w+`

func TestAPrivateLinkStaysTheSameUntilItIsReplaced(t *testing.T) {
	ada := newVisitor(t, listen(t, newLabServer(t)))
	has(t, ada.get("/progress/link").body, "You have no private link")
	made := ada.post("/progress/link", "")
	link := find(t, made.body, linkPattern)
	if made.Request.Method != http.MethodGet {
		t.Error("reloading the page would send the form again")
	}
	has(t, ada.get("/progress/link").body, link, "Copy")
	has(t, ada.post("/progress/link", "").body, link)
	has(t, ada.get(link).body, "already has that progress")

	phone := newVisitor(t, ada.site)
	phone.post(link, "")
	has(t, phone.post("/progress/link", "").body, "cannot show it", "!"+link)

	form := "replaces=" + find(t, made.body, `name="replaces" value="(\d+)"`)
	next := find(t, ada.post("/progress/link", form).body, linkPattern)
	has(t, ada.post("/progress/link", form).body, next, "!"+link)
	has(t, ada.get(link).body, "This link does not work")
}

func TestAnUntouchedVisitNeverReplacesWork(t *testing.T) {
	site := listen(t, newLabServer(t))
	for _, workerMakesLink := range []bool{true, false} {
		works, looks := newVisitor(t, site), newVisitor(t, site)
		works.get("/lessons/sampler/look-up")
		works.request(http.MethodPut, "/desk/sampler/file?path=/home/lab/mine.txt", "edited\n")
		looks.on("sampler", "look-up").await("Look it up")
		maker, taker := works, looks
		if !workerMakesLink {
			maker, taker = looks, works
		}
		link := find(t, maker.post("/progress/link", "").body, linkPattern)
		has(t, taker.get(link).body, "!in both browsers")
		has(t, taker.post(link, "").body, "!Other copies")
		has(t, looks.on("sampler", "look-up").enter("cat mine.txt"), "edited")
	}
}

func TestAMergeKeepsTheWorkOfBothBrowsers(t *testing.T) {
	site := listen(t, newLabServer(t))
	laptop, phone := newVisitor(t, site), newVisitor(t, site)
	laptop.inPlayground().enter("echo laptop > notes.txt")
	phone.inPlayground().enter("echo phone > notes.txt")
	link := find(t, laptop.post("/progress/link", "").body, linkPattern)
	has(t, phone.get(link).body, "in both browsers")
	page := phone.post(link, "").body
	has(t, phone.inPlayground().enter("cat notes.txt"), "phone")

	for _, want := range []string{"laptop", "phone"} {
		form := "id=" + find(t, page, `name="id" value="(\w+)"`)
		newVisitor(t, site).post("/progress/copies/delete", form)
		phone.post("/progress/copies/restore", form)
		page = phone.post("/progress/copies/restore", form).body
		has(t, laptop.inPlayground().enter("cat notes.txt"), want)
	}
	has(t, phone.post("/progress/copies/delete", "id="+find(t, page, `name="id" value="(\w+)"`)).body, "!Other copies")
}

func TestAMergeOrAnEraseThatFailsChangesNothing(t *testing.T) {
	data := t.TempDir()
	site := listen(t, labServerIn(t, data))
	c := newVisitor(t, site).teach("lesson=sampler")
	member := c.admits("Ada")
	member.on("sampler", "look-up").enter("echo mine > notes.txt")
	link := find(t, newVisitor(t, site).post("/progress/link", "").body, linkPattern)
	tamper(t, data, `CREATE TRIGGER broken BEFORE DELETE ON learners BEGIN SELECT raise(ABORT, 'broken'); END`)
	for _, path := range []string{link, "/progress/erase"} {
		has(t, member.post(path, "").body, "Nothing has been removed")
		has(t, c.get(c.console).body, "Ada")
		has(t, member.on("sampler", "look-up").enter("cat notes.txt"), "mine")
	}
}

func TestTheProgressPagesFitAndTheLinkCanBeCopied(t *testing.T) {
	for _, width := range []int64{360, 1366} {
		t.Run(fmt.Sprint(width), func(t *testing.T) { useProgressPages(t, launch(t, width, 740, false)) })
	}
}

func useProgressPages(t *testing.T, b *browser) {
	axe := readAxe(t)
	laptop := newVisitor(t, listen(t, newLabServer(t)))
	page := laptop.inPlayground()
	page.enter("echo laptop > notes.txt")
	page.send(views.Share, "")
	shared := find(t, page.await(sharedRoot), sharedRoot+`\w+`)
	link := find(t, laptop.post("/progress/link", "").body, linkPattern)

	b.do(chromedp.Navigate(laptop.site + "/playground"))
	b.until(`document.querySelector("#story").dataset.lesson === %q`, play.PlaygroundID)
	newVisitor(t, laptop.site).as(b.cookie()).inPlayground().enter("echo phone > notes.txt")
	b.do(chromedp.Navigate(laptop.site + link))
	b.sees("main", "in both browsers")
	b.audit(axe, "merge")
	b.click("#onward")
	b.sees("#copies", "Other copies")
	b.sees("main", "KiB. It was last changed on ")
	b.audit(axe, "copies")

	b.click("#storage ~ section summary")
	b.audit(axe, "storage")
	b.click("#storage ~ section .danger")
	b.counts("#storage ~ section", 0)
	has(t, laptop.get(shared).body, "This link does not work")

	b.click("#show-link")
	b.sees("h1", "Your private link")
	b.click("summary")
	b.click("#replace-link")
	b.counts("#link", 1)
	before := evaluate[string](b, `document.querySelector("#link").value`)
	b.do(chromedp.Navigate(laptop.site + "/progress/link"))
	b.click("#copy")
	b.sees("#notice", "Copied")
	b.until(`document.querySelector("#link").value === %q`, before)
	b.audit(axe, "link")
}
