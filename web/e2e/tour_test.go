package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"oplab/web/internal/webtest"
)

// inputMethod is one way of using the page.
type inputMethod struct {
	press func(selector string)
	// sort puts a card in a box. n counts the step's cards, so that sort can use different methods.
	sort func(n int, card, box string)
	// crdFirst moves the CRD's card from third place to first.
	crdFirst func()
	choose   func(option string)
	hurry    func()
	// look is called at each state that a learner stops to read.
	look func(name string)
}

func playTheTour(b *browser, h inputMethod) {
	next := func(label string) {
		b.t.Helper()
		b.waitForText("#next", label)
		h.press("#next")
	}
	arrive := func(step, title string) {
		b.t.Helper()
		b.waitForText("#title", title)
		b.waitFor("location.pathname === %q", "/lessons/tour/"+step)
		h.look(step)
	}
	result := func(name, feedback string) {
		b.t.Helper()
		b.waitForText("#feedback", feedback)
		b.waitForText("#say", feedback)
		h.look(name)
	}

	b.do(chromedp.Navigate(serve(b.t, newApp(b.t))))
	h.look("map")
	h.press("a.go")
	arrive("unknown-kind", "Ask for something new")
	h.press("#text .term")
	b.waitForText(".definition:popover-open", "front desk")
	h.look("glossary")
	b.key(kb.Escape)
	h.hurry()
	next("Apply the file")
	b.waitForText(".printed.error", `no matches for kind "Application"`)
	b.waitForText(".refused", "guestbook was not stored")
	result("unknown-kind-refused", "The file is fine.")
	next("Continue")

	arrive("teach-a-kind", "Teach the cluster a kind")
	h.press("#button-application .press")
	b.waitForText("#feedback", "The same refusal.")
	next("Apply the CRD")
	b.waitForText(".kind.learned", "Application")
	next("Apply the file again")
	b.waitForText(".absent", "No controller")
	result("teach-a-kind-stored", "Stored, and that is all.")
	next("Continue")

	arrive("sort-kinds", "Built in, or taught?")
	h.sort(0, "cluster", "built-in")
	b.waitForText("#say", "Cluster is in Built in. It does not belong there.")
	b.waitForText("#feedback", "Not that box.")
	h.look("sort-kinds-wrong")
	h.press("#card-cluster")
	b.waitForCount("#cards .card", 8)
	cards := []string{"pod", "application", "deployment", "certificate", "service", "cluster", "lease", "prometheus"}
	for n, card := range cards {
		h.sort(n, card, []string{"built-in", "taught"}[n%2])
		b.waitForCount(".card.right", n+1)
	}
	result("sort-kinds-done", "You cannot tell by the name.")
	next("Continue")

	arrive("self-heal", "Try to get rid of a pod")
	h.press(`[aria-label^="Delete pod shop-"]`)
	b.waitForText("#narration", "replicaset wanted 3 pods and saw 2 pods, so it created shop-")
	b.waitForCount(`.dial[aria-label="Gaps fixed: 1"]`, 1)
	b.waitForCount("#nodes .pod:not(.running)", 0)
	result("self-heal-healed", "That is a new pod")
	h.press(`[aria-label="Close dev-worker"]`)
	b.waitForCount("#node-dev-worker2 .pod.running", 3)
	b.waitForCount("#node-dev-worker .pod", 0)
	h.press(`[aria-label="Close dev-worker2"]`)
	b.waitForCount(".unplaced .pod", 3)
	b.waitForCount("#nodes .pod", 3)
	result("self-heal-pending", "Nowhere to run.")
	next("Continue")

	arrive("meet-an-operator", "Who makes these pods?")
	h.press("#help")
	b.waitForText("#hints", "Hint 1. Think back to guestbook.")
	h.choose("built-in")
	b.waitForCount("#next.go", 1)
	next("Find out")
	b.waitForText(".option.wrong", "Your answer")
	result("meet-an-operator-run", "That controller knows only ReplicaSets")
	next("Continue")

	arrive("install-order", "What has to exist")
	next("Run")
	b.waitForText("#step-operator", "Started, then crashed")
	b.waitForText("#step-database.failed", `no matches for kind "Cluster"`)
	b.waitForText("#feedback", "Look at the shelf.")
	h.look("install-order-failed")
	h.crdFirst()
	b.waitForText("#say", "Apply the CRDs is now 1 of 4.")
	next("Run again")
	b.waitForText("#feedback", "Kind, controller, object.")
	b.waitForCount("#nodes .pod.running", 4)
	b.waitForCount("#nodes .pod", 4)
	result("install-order-built", "Kind, controller, object.")
	next("Continue")

	arrive("operator-gone", "Now take the operator away")
	h.choose("unnoticed")
	b.waitForCount("#next.go", 1)
	next("Find out")
	b.waitForText("#proof", "Cluster in healthy state")
	b.waitForCount("#nodes .pod", 2)
	result("operator-gone-run", "ledger still claims three")
	next("Bring the operator back")
	result("operator-gone-back", "It caught up")
	next("Continue")

	arrive("recap", "It was one loop, twice")
	h.press("#button-explain .press")
	b.waitForText("#button-explain", "How many PostgreSQL servers")
	h.press("#deeper summary")
	h.look("recap-deeper")
	h.press("#finish")
	b.waitForText("h1", "The tour: done")
	h.look("map-done")
}

func TestTourByMouse(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	playTheTour(b, inputMethod{
		press: b.click,
		sort: func(n int, card, box string) {
			if n%3 != 2 {
				b.dragByMouse("#card-"+card, "#box-"+box)
				return
			}
			b.click("#card-" + card)
			b.click("#box-" + box + " .drop")
		},
		crdFirst: func() { b.dragByMouse("#step-crd .what", "#step-operator .what") },
		choose:   func(option string) { b.click("#option-" + option) },
		hurry:    func() { b.click(`.speed [data-item="4"]`) },
		look:     func(name string) { b.audit(name) },
	})
}

func TestTourByKeyboard(t *testing.T) {
	t.Parallel()
	b := launch(t, 1280, 720, false)
	b.emulateMedia("prefers-reduced-motion", "reduce")
	playTheTour(b, inputMethod{
		press: b.activate,
		sort: func(_ int, card, box string) {
			b.tabTo("#card-" + card)
			b.key(" ")
			b.waitForText("#say", "Picked up")
			if box == "taught" {
				b.key(kb.ArrowRight)
			}
			b.waitFor("document.activeElement.matches('#box-%s .drop')", box)
			b.key(kb.Enter)
			b.waitFor("document.activeElement.matches('#cards .card, #next')")
		},
		crdFirst: func() {
			b.tabTo("#grip-crd")
			b.key(kb.ArrowUp)
			b.waitForText("#say", "is now 2 of 4.")
			b.key(kb.ArrowUp)
		},
		choose: func(option string) {
			b.tabTo(".option input")
			for !evaluate[bool](b, "document.activeElement.matches('#option-%s input')", option) {
				b.key(kb.ArrowDown)
			}
		},
		hurry: func() { b.activate(`.speed [data-item="4"]`) },
		look: func(name string) {
			isNewPage := strings.HasPrefix(name, "map") || name == "unknown-kind"
			if !isNewPage && evaluate[bool](b, "document.activeElement === document.body") {
				t.Errorf("%s: focus was lost", name)
			}
		},
	})
}

func TestTourByTouch(t *testing.T) {
	t.Parallel()
	b := launch(t, 360, 740, true)
	// together lists, for some states, what must be on the screen at once with no scrolling.
	together := map[string]string{
		"sort-kinds":           ".card, .drop",
		"sort-kinds-wrong":     "#cards .card, .card.wrong, .drop",
		"self-heal":            "#title, .controller, #nodes .pod",
		"install-order-failed": ".step, #feedback, .refused, .kind.missing, .controller, #nodes .pod",
		"install-order-built":  "#feedback, .controller, #nodes .pod",
		"operator-gone":        ".option",
	}
	if !evaluate[bool](b, `new FontFace("test", "local(Inter), local('Inter Regular')").load()
		.then(() => true, () => false)`) {
		t.Run("fit", func(t *testing.T) {
			webtest.Missing(t, "what fits on one screen is measured in the Inter font, which is not installed")
		})
		clear(together)
	}
	playTheTour(b, inputMethod{
		press: b.tap,
		sort: func(n int, card, box string) {
			if n%3 == 2 {
				b.dragByTouch("#card-"+card, "#box-"+box+" h2")
				return
			}
			b.tap("#card-" + card)
			b.tap("#box-" + box + " .drop")
		},
		crdFirst: func() {
			b.tap("#up-crd")
			b.waitForText("#say", "is now 2 of 4.")
			b.dragByTouch("#grip-crd", "#grip-operator")
		},
		choose: func(option string) { b.tap("#option-" + option) },
		hurry:  func() { b.tap("#next-speed") },
		look: func(name string) {
			b.waitForAnimations()
			if selector := together[name]; selector != "" {
				hidden := evaluate[[]string](b, `[...document.querySelectorAll(%q)].filter(e => {
					const box = e.getBoundingClientRect();
					const pane = e.closest("#story, #board-area").getBoundingClientRect();
					return box.height === 0 || box.top < pane.top - 1 || box.bottom > pane.bottom + 1;
				}).map(e => e.id || e.className)`, selector)
				if len(hidden) > 0 {
					t.Errorf("%s: not on the screen: %v", name, hidden)
				}
			}
			b.audit(name)
		},
	})
}

func TestPauseAndStepInThePage(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/lessons/tour/self-heal"))
	b.click("#pause")
	b.waitForText(".live", "Paused")
	b.click(`[aria-label^="Delete pod"]`)
	b.waitForCount(".pod.terminating", 1)
	b.waitForCount(".controller.watching", 1)

	b.click("#step-once")
	b.waitForText(".packet", "create shop-")
	b.waitForCount(".pod.creating", 1)
	b.waitForText(".live", "Paused")
	b.click("#pause")
	b.waitForCount(".pod.running", 3)
}

func TestThePageReconnectsAndReloadsToTheSameCluster(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	server := newApp(t)
	site := newProxy(t, server)
	b.do(chromedp.Navigate(site.URL + "/lessons/tour/self-heal"))
	b.click(`[aria-label^="Delete pod"]`)
	b.waitForText("#feedback", "That is a new pod")
	b.waitForCount("#nodes .pod", 3)
	pods := evaluate[string](b, "document.getElementById('nodes').textContent")

	site.cut()
	b.waitForText("#notice", "Reconnecting")
	site.restore(server)
	b.waitForCount("#notice:empty", 1)
	b.click("#pause")
	b.waitForText(".live", "Paused")

	b.do(chromedp.Reload())
	b.waitForText("#nodes", pods)
	b.click("#next")
	b.waitForText("#title", "Who makes these pods?")
	evaluate[bool](b, "history.back(), true")
	b.waitForText("#title", "Try to get rid of a pod")
	b.waitForText("#next", "Continue")
	b.waitForCount("#notice:empty", 1)
}

func TestATabSaysWhenAnotherHasMovedTheLesson(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/lessons/tour/self-heal"))
	b.click("#pause")
	b.waitForText(".live", "Paused")
	evaluate[bool](b, "fetch('/lessons/tour/recap'), true")
	b.waitForText("#title", "It was one loop")
	b.waitForText("#notice", "Another tab")
}

func TestAPausedCommandSaysHowToGoOn(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newApp(t)) + "/lessons/tour/meet-an-operator"))
	b.click("#pause")
	b.click("#option-nobody")
	b.waitForCount("#next.go", 1)
	b.click("#next")
	b.waitForText("#next", "Paused")
	b.click("#next")
	b.waitForText("#feedback", "A minute passed")
}
