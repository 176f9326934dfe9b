package web

import (
	"net/http"
	"testing"

	"oplab/web/internal/webtest"
)

const linkPattern = `/progress/link/\w+`

func TestAPrivateLinkStaysTheSameUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	ada := webtest.Visit(t, newLabServer(t))
	has(t, ada.Get("/progress/link").Text, "You have no private link")
	made := ada.Post("/progress/link", "")
	link := find(t, made.Text, linkPattern)
	if made.Request.Method != http.MethodGet {
		t.Error("reloading the page would send the form again")
	}
	has(t, ada.Get("/progress/link").Text, link, "Copy")
	has(t, ada.Post("/progress/link", "").Text, link)
	has(t, ada.Get(link).Text, "already has that progress")

	phone := webtest.NewVisitor(t, ada.Site)
	phone.Post(link, "")
	has(t, phone.Post("/progress/link", "").Text, "cannot show it", "!"+link)

	form := "replaces=" + find(t, made.Text, `name="replaces" value="(\d+)"`)
	next := find(t, ada.Post("/progress/link", form).Text, linkPattern)
	has(t, ada.Post("/progress/link", form).Text, next, "!"+link)
	has(t, ada.Get(link).Text, "This link does not work")
}

func TestAnUntouchedVisitNeverReplacesWork(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newLabServer(t))
	for _, workerMakesLink := range []bool{true, false} {
		works, looks := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
		works.Get("/lessons/sampler/look-up")
		works.Request(http.MethodPut, "/workspace/sampler/file?path=/home/lab/mine.txt", "edited\n")
		looks.OpenStep("sampler", "look-up").Await("Look it up")
		maker, taker := works, looks
		if !workerMakesLink {
			maker, taker = looks, works
		}
		link := maker.PrivateLink()
		has(t, taker.Get(link).Text, "!in both browsers")
		has(t, taker.Post(link, "").Text, "!Other copies")
		has(t, looks.OpenStep("sampler", "look-up").Enter("cat mine.txt"), "edited")
	}
}

func TestAMergeKeepsTheWorkOfBothBrowsers(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newLabServer(t))
	laptop, phone := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	laptop.OpenPlayground().Enter("echo laptop > notes.txt")
	phone.OpenPlayground().Enter("echo phone > notes.txt")
	link := laptop.PrivateLink()
	has(t, phone.Get(link).Text, "in both browsers")
	page := phone.Post(link, "").Text
	has(t, phone.OpenPlayground().Enter("cat notes.txt"), "phone")

	for _, want := range []string{"laptop", "phone"} {
		form := "id=" + find(t, page, `name="id" value="(\w+)"`)
		webtest.NewVisitor(t, site).Post("/progress/copies/delete", form)
		phone.Post("/progress/copies/restore", form)
		page = phone.Post("/progress/copies/restore", form).Text
		has(t, laptop.OpenPlayground().Enter("cat notes.txt"), want)
	}
	form := "id=" + find(t, page, `name="id" value="(\w+)"`)
	has(t, phone.Post("/progress/copies/delete", form).Text, "!Other copies")
}

func TestAMergeOrAnEraseThatFailsChangesNothing(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	site := webtest.Listen(t, labServerIn(t, data))
	c := webtest.NewVisitor(t, site).CreateClass("lesson=sampler")
	member := c.Admit("Ada")
	member.OpenStep("sampler", "look-up").Enter("echo mine > notes.txt")
	link := webtest.NewVisitor(t, site).PrivateLink()
	execSQL(t, data, `CREATE TRIGGER broken BEFORE DELETE ON learners BEGIN SELECT raise(ABORT, 'broken'); END`)
	for _, path := range []string{link, "/progress/erase"} {
		has(t, member.Post(path, "").Text, "Nothing has been removed")
		has(t, c.Get(c.Console).Text, "Ada")
		has(t, member.OpenStep("sampler", "look-up").Enter("cat notes.txt"), "mine")
	}
}
