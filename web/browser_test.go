package web

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// hands is one way of using the page.
type hands struct {
	press func(selector string)
	// sort puts a card in a box. It is told which card of the step this is, so that it can vary its method.
	sort func(n int, card, box string)
	// crdFirst moves the CRD's card from third place to first.
	crdFirst func()
	choose   func(option string)
	hurry    func()
	// look is called at each state that a learner stops to read.
	look func(name string)
}

func playTheTour(b *browser, h hands) {
	next := func(label string) {
		b.t.Helper()
		b.sees("#next", label)
		h.press("#next")
	}
	arrive := func(step, title string) {
		b.t.Helper()
		b.sees("#title", title)
		b.until("location.pathname === %q", "/lessons/tour/"+step)
		h.look(step)
	}
	result := func(name, coach string) {
		b.t.Helper()
		b.sees("#coach", coach)
		b.sees("#say", coach)
		h.look(name)
	}

	b.do(chromedp.Navigate(listen(b.t, newServer(b.t))))
	h.look("map")
	h.press("a.go")
	arrive("unknown-kind", "Ask for something new")
	h.press("#text .term")
	b.sees(".definition:popover-open", "front desk")
	h.look("glossary")
	b.key(kb.Escape)
	h.hurry()
	next("Apply the file")
	b.sees(".printed.error", `no matches for kind "Application"`)
	b.sees(".refused", "guestbook was not stored")
	result("unknown-kind-refused", "The file is fine.")
	next("Continue")

	arrive("teach-a-kind", "Teach the cluster a kind")
	h.press("#button-application .press")
	b.sees("#coach", "The same refusal.")
	next("Apply the CRD")
	b.sees(".kind.learned", "Application")
	next("Apply the file again")
	b.sees(".absent", "No controller")
	result("teach-a-kind-stored", "Stored, and that is all.")
	next("Continue")

	arrive("sort-kinds", "Built in, or taught?")
	h.sort(0, "cluster", "built-in")
	b.sees("#say", "Cluster is in Built in. It does not belong there.")
	b.sees("#coach", "Not that box.")
	h.look("sort-kinds-wrong")
	h.press("#card-cluster")
	b.counts("#cards .card", 8)
	for n, card := range []string{"pod", "application", "deployment", "certificate", "service", "cluster", "lease", "prometheus"} {
		h.sort(n, card, []string{"built-in", "taught"}[n%2])
		b.counts(".card.right", n+1)
	}
	result("sort-kinds-done", "You cannot tell by the name.")
	next("Continue")

	arrive("self-heal", "Try to get rid of a pod")
	h.press(`[aria-label^="Delete pod shop-"]`)
	b.sees("#narration", "replicaset wanted 3 pods and saw 2 pods, so it created shop-")
	b.counts(`.dial[aria-label="Gaps fixed: 1"]`, 1)
	b.counts("#nodes .pod:not(.running)", 0)
	result("self-heal-healed", "That is a new pod")
	h.press(`[aria-label="Close dev-worker"]`)
	b.counts("#node-dev-worker2 .pod.running", 3)
	b.counts("#node-dev-worker .pod", 0)
	h.press(`[aria-label="Close dev-worker2"]`)
	b.counts(".unplaced .pod", 3)
	b.counts("#nodes .pod", 3)
	result("self-heal-pending", "Nowhere to run.")
	next("Continue")

	arrive("meet-an-operator", "Who makes these pods?")
	h.press("#help")
	b.sees("#hints", "Hint 1. Think back to guestbook.")
	h.choose("built-in")
	b.counts("#next.go", 1)
	next("Find out")
	b.sees(".option.wrong", "Your answer")
	result("meet-an-operator-run", "That controller knows only ReplicaSets")
	next("Continue")

	arrive("install-order", "What has to exist")
	next("Run")
	b.sees("#step-operator", "Started, then crashed")
	b.sees("#step-database.failed", `no matches for kind "Cluster"`)
	b.sees("#coach", "Look at the shelf.")
	h.look("install-order-failed")
	h.crdFirst()
	b.sees("#say", "Apply the CRDs is now 1 of 4.")
	next("Run again")
	b.sees("#coach", "Kind, controller, object.")
	b.counts("#nodes .pod.running", 4)
	b.counts("#nodes .pod", 4)
	result("install-order-built", "Kind, controller, object.")
	next("Continue")

	arrive("operator-gone", "Now take the operator away")
	h.choose("unnoticed")
	b.counts("#next.go", 1)
	next("Find out")
	b.sees("#proof", "Cluster in healthy state")
	b.counts("#nodes .pod", 2)
	result("operator-gone-run", "ledger still claims three")
	next("Bring the operator back")
	result("operator-gone-back", "It caught up")
	next("Continue")

	arrive("recap", "It was one loop, twice")
	h.press("#button-explain .press")
	b.sees("#button-explain", "How many PostgreSQL servers")
	h.press("#deeper summary")
	h.look("recap-deeper")
	h.press("#finish")
	b.sees("h1", "The tour: done")
	h.look("map-done")
}

func TestTourByMouse(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	axe := readAxe(t)
	playTheTour(b, hands{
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
		look:     func(name string) { b.audit(axe, name) },
	})
}

func TestTourByKeyboard(t *testing.T) {
	t.Parallel()
	b := launch(t, 1280, 720, false)
	b.prefers("prefers-reduced-motion", "reduce")
	playTheTour(b, hands{
		press: b.enter,
		sort: func(_ int, card, box string) {
			b.tabTo("#card-" + card)
			b.key(" ")
			if b.sees("#say", "Picked up"); box == "taught" {
				b.key(kb.ArrowRight)
			}
			b.until("document.activeElement.matches('#box-%s .drop')", box)
			b.key(kb.Enter)
			b.until("document.activeElement.matches('#cards .card, #next')")
		},
		crdFirst: func() {
			b.tabTo("#grip-crd")
			b.key(kb.ArrowUp)
			b.sees("#say", "is now 2 of 4.")
			b.key(kb.ArrowUp)
		},
		choose: func(option string) {
			b.tabTo(".option input")
			for !evaluate[bool](b, "document.activeElement.matches('#option-%s input')", option) {
				b.key(kb.ArrowDown)
			}
		},
		hurry: func() { b.enter(`.speed [data-item="4"]`) },
		look: func(name string) {
			if !strings.HasPrefix(name, "map") && name != "unknown-kind" && evaluate[bool](b, "document.activeElement === document.body") {
				t.Errorf("%s: focus was lost", name)
			}
		},
	})
}

func TestTourByTouch(t *testing.T) {
	t.Parallel()
	b := launch(t, 360, 740, true)
	axe := readAxe(t)
	// together lists, for some states, what must be on the screen at once with no scrolling.
	together := map[string]string{
		"sort-kinds":           ".card, .drop",
		"sort-kinds-wrong":     "#cards .card, .card.wrong, .drop",
		"self-heal":            "#title, .controller, #nodes .pod",
		"install-order-failed": ".step, #coach, .refused, .kind.missing, .controller, #nodes .pod",
		"install-order-built":  "#coach, .controller, #nodes .pod",
		"operator-gone":        ".option",
	}
	if !evaluate[bool](b, `new FontFace("test", "local(Inter), local('Inter Regular')").load().then(() => true, () => false)`) {
		t.Run("fit", func(t *testing.T) {
			missing(t, "what fits on one screen is measured in the Inter font, which is not installed")
		})
		clear(together)
	}
	playTheTour(b, hands{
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
			b.sees("#say", "is now 2 of 4.")
			b.dragByTouch("#grip-crd", "#grip-operator")
		},
		choose: func(option string) { b.tap("#option-" + option) },
		hurry:  func() { b.tap("#next-speed") },
		look: func(name string) {
			b.still()
			if selector := together[name]; selector != "" {
				hidden := evaluate[[]string](b, `[...document.querySelectorAll(%q)].filter(e => {
					const box = e.getBoundingClientRect(), pane = e.closest("#story, #bench").getBoundingClientRect();
					return box.height === 0 || box.top < pane.top - 1 || box.bottom > pane.bottom + 1;
				}).map(e => e.id || e.className)`, selector)
				if len(hidden) > 0 {
					t.Errorf("%s: not on the screen: %v", name, hidden)
				}
			}
			b.audit(axe, name)
		},
	})
}

func TestPauseAndStepInThePage(t *testing.T) {
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/lessons/tour/self-heal"))
	b.click("#pause")
	b.sees(".live", "Paused")
	b.click(`[aria-label^="Delete pod"]`)
	b.counts(".pod.terminating", 1)
	b.counts(".controller.watching", 1)

	b.click("#step-once")
	b.sees(".packet", "create shop-")
	b.counts(".pod.creating", 1)
	b.sees(".live", "Paused")
	b.click("#pause")
	b.counts(".pod.running", 3)
}

func TestThePageReconnectsAndReloadsToTheSameCluster(t *testing.T) {
	b := launch(t, 1440, 900, false)
	server := newServer(t)
	site := plugIn(t, server)
	b.do(chromedp.Navigate(site.URL + "/lessons/tour/self-heal"))
	b.click(`[aria-label^="Delete pod"]`)
	b.sees("#coach", "That is a new pod")
	b.counts("#nodes .pod", 3)
	pods := evaluate[string](b, "document.getElementById('nodes').textContent")

	site.cut()
	b.sees("#notice", "Reconnecting")
	site.server.Store(server)
	b.counts("#notice:empty", 1)
	b.click("#pause")
	b.sees(".live", "Paused")

	b.do(chromedp.Reload())
	b.sees("#nodes", pods)
	b.click("#next")
	b.sees("#title", "Who makes these pods?")
	evaluate[bool](b, "history.back(), true")
	b.sees("#title", "Try to get rid of a pod")
	b.sees("#next", "Continue")
	b.counts("#notice:empty", 1)
}

func TestATabSaysWhenAnotherHasMovedTheLesson(t *testing.T) {
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/lessons/tour/self-heal"))
	b.click("#pause")
	b.sees(".live", "Paused")
	evaluate[bool](b, "fetch('/lessons/tour/recap'), true")
	b.sees("#title", "It was one loop")
	b.sees("#notice", "Another tab")
}

func TestAPausedCommandSaysHowToGoOn(t *testing.T) {
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(listen(t, newServer(t)) + "/lessons/tour/meet-an-operator"))
	b.click("#pause")
	b.click("#option-nobody")
	b.counts("#next.go", 1)
	b.click("#next")
	b.sees("#next", "Paused")
	b.click("#next")
	b.sees("#coach", "A minute passed")
}
