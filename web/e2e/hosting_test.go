package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"oplab/web/internal/app"
	"oplab/web/internal/webtest"
)

func TestALabAWidgetAndAKioskWorkUnderASubPath(t *testing.T) {
	t.Parallel()
	b := launchStrict(t)
	listenUnderLab := func(config app.Config) string {
		return webtest.ListenUnderLab(t, false, func(address string) http.Handler {
			var err error
			config.Site.Public, err = url.Parse(address)
			must(t, err)
			return webtest.Open(t, labCourse(t), config).Handler
		})
	}
	site := listenUnderLab(webtest.Config())
	b.do(chromedp.Navigate(site + "/lessons/kite-lab"))
	b.click("#next")
	b.waitForText(".cm-content", "Write the CRD here")
	b.waitFor(`location.pathname.startsWith("/lab/lessons/kite-lab/")`)
	b.click(frontConsole)
	b.run("kubectl get nodes")
	b.waitForOutput("dev-worker2")

	b.do(chromedp.Navigate(site + "/share/sampler/guess"))
	b.widget("oplab-lesson").waitForText("#title", "")

	b.do(chromedp.Navigate(listenUnderLab(kioskConfig("sampler")) + "/"))
	b.click("#onward")
	b.waitForText("h1", "Pick a lesson")
}

func TestWhatIsTypedIntoASleepingPageIsCarriedOut(t *testing.T) {
	t.Parallel()
	b := launch(t, 1440, 900, false)
	s := newLabApp(t)
	b.do(chromedp.Navigate(serve(t, s) + "/playground"))
	b.click(frontConsole)
	b.run("kubectl create configmap kept")
	b.waitForOutput("kept created")
	b.waitForPrompt("$ ")
	webtest.DropIdleUntil(t, s, 0)
	time.Sleep(time.Second) // Nothing should happen, so there is no condition to wait for.
	if s.Learners.Count() > 0 {
		t.Error("the page woke by itself")
	}
	b.run("kubectl get configmap kept -o name")
	b.waitForOutput("configmap/kept")
	b.waitForCount(".offline", 0)
}

func TestAFullLabTurnsNewcomersAwayPolitely(t *testing.T) {
	t.Parallel()
	b := launch(t, 390, 800, true)
	config := webtest.Config()
	config.Limits.Learners = 1
	ada := webtest.Visit(t, webtest.Open(t, labCourse(t), config).Handler)
	page := ada.OpenPlayground()
	page.Enter("kubectl create configmap kept")
	must(t, page.CloseNow())
	b.do(chromedp.Navigate(ada.Site + "/playground"))
	b.waitForText("h1", "The lab is full")
	b.audit("full")
	has(t, fmt.Sprint(webtest.NewVisitor(t, ada.Site).Get("/playground").Header), "Refresh:[30]", "Retry-After:[30]")
	has(t, ada.OpenPlayground().Enter("kubectl get configmaps"), "kept")
}
