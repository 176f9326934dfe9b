package web

import (
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/httprate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
	"oplab/web/internal/protocol"
	"oplab/web/internal/secrets"
	"oplab/web/internal/terminals"
	"oplab/web/internal/webtest"
)

var (
	greedyWidgets = flag.Int("widgets", 12, "how many widgets try to save 15 MiB")
	ownSite       = flag.String("site", "", "the address of a server on this machine, to open those widgets on")
)

func mebibytes(n int) string { return strings.Repeat("x", n<<20) }

// largeManifests returns as much as a widget accepts: CRDs with long schemas, and ConfigMaps.
func largeManifests() []byte {
	const crd = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kind%ds.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kind%[1]d, plural: kind%[1]ds}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
`
	const configMap = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: map%d}, data: {a: %s}}\n"
	description := strings.Repeat("word ", 30)
	var text strings.Builder
	for n := range 4 {
		fmt.Fprintf(&text, crd, n)
		for field := range 1500 {
			fmt.Fprintf(&text, "            field%d: {type: string, description: %s}\n", field, description)
		}
	}
	for n := 0; text.Len() < terminals.MaxManifests-21_000; n++ {
		fmt.Fprintf(&text, configMap, n, strings.Repeat("x", 20_000))
	}
	return []byte(text.String() + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: last}}\n")
}

func TestGreedyWidgetsLeaveRoomForALessonAndForAWidgetsManifests(t *testing.T) {
	t.Parallel()
	site := *ownSite
	if site == "" {
		site = webtest.Listen(t, serverOf(t, builtinCourse(t), Options{MaxMemory: 2 << 30}))
	}
	v := webtest.NewVisitor(t, site)
	large := mebibytes(15)
	for range *greedyWidgets {
		page := v.Get("/embed").Text
		v.StartWidget(page).Await("Try it")
		got := v.SaveFile(play.SandboxID, "large&"+html.UnescapeString(find(t, page, `data-query="([^"]+)"`)), large)
		if got.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(got.Text, "The limit is 4 MiB") {
			t.Fatalf("a widget's 15 MiB got %s: %s", got.Status, got.Text)
		}
	}
	has(t, webtest.NewVisitor(t, site).OpenPlayground().Enter("kubectl create deployment web --image=nginx"), "created")

	widget := v.StartWidget(v.Get("/embed").Text)
	widget.WriteJSON(protocol.Message{Manifests: largeManifests()})
	output := widget.AwaitOutput("kubectl apply")
	has(t, output, "kind3s.example.com serverside-applied", "configmap/last created", "!quota", "!rror")
	has(t, widget.Enter("for n in 1 2 3; do cp objects.yaml $n; done"), "limited to 4 MiB in a widget")
}

// withSessionBytes returns a server with some memory for sessions. It trusts a visitor's X-Forwarded-For header.
func withSessionBytes(t *testing.T, bytes int64) *Server {
	config := webtest.Config()
	config.Site.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	config.Limits.SessionBytes = bytes
	return &Server{webtest.Open(t, labCourse(t), config)}
}

func TestALearnerWhoPassesTheirShareIsRefusedAndCanGoOn(t *testing.T) {
	t.Parallel()
	s := withSessionBytes(t, 96<<20) // A learner's share is a quarter.
	site := webtest.Listen(t, s)
	ada := webtest.NewVisitor(t, site)
	page := ada.OpenPlayground()
	refusal := ada.SaveFile(play.PlaygroundID, "large", mebibytes(15)).Text
	has(t, refusal, "your share of the server's memory, which is 24 MiB")
	has(t, ada.SaveFile(play.PlaygroundID, "part", strings.Repeat("x", 900_000)).Status, "200")
	fill := "for n in $(seq 40); do kubectl create configmap m$n --from-file=part || break; done"
	has(t, page.Enter(fill), "m20 created", "exceeded quota", "your share", "!m40 created")
	has(t, page.Enter("for n in 1 2 3; do cp part part$n; done"), "Disk quota exceeded", "your share")

	has(t, webtest.NewVisitor(t, site).OpenPlayground().Enter("kubectl create configmap other"), "created")
	has(t, ada.OpenStep("sampler", "look-up").Enter("kubectl create configmap elsewhere"), "created")
	page.Send(play.Reset, "")
	page.Await("undo-bar")
	has(t, page.Enter("kubectl create configmap after"), "created")
	s.Close()
	if s.app.Learners.MemoryUsed() != 0 {
		t.Errorf("%d bytes are still counted", s.app.Learners.MemoryUsed())
	}
}

func TestOneLearnersOpenLabsShareOneShare(t *testing.T) {
	t.Parallel()
	s := withSessionBytes(t, 64<<20)
	ada := webtest.Visit(t, s).WithToken(fixtureToken)
	fill := "for n in 1 2 3 4 5 6 7 8; do cp part part$n; done; echo filled"
	part := strings.Repeat("x", 1<<20)
	ada.OpenStep("sampler", "look-up")
	ada.SaveFile("sampler", "part", part)
	has(t, ada.Connect("sampler", "look-up").Enter(fill), "!quota")
	must(t, s.app.Learners.Drop(secrets.Digest(fixtureToken)))

	page := ada.OpenPlayground()
	ada.SaveFile(play.PlaygroundID, "part", part)
	has(t, page.Enter(fill), "!quota")
	has(t, ada.Get("/lessons/sampler/look-up").Text, "Close one of them")
	must(t, page.CloseNow())
	eventually(t, func() bool { return ada.Get("/lessons/sampler/look-up").StatusCode == http.StatusOK })
	has(t, ada.Connect("sampler", "look-up").Enter("ls"), "part8")
}

func TestAStepThatIsTooLargeToKeepIsNotLeft(t *testing.T) {
	t.Parallel()
	ada := webtest.Visit(t, withSessionBytes(t, 64<<20))
	page := ada.OpenStep("kite-lab", "teach-the-kite")
	ada.SaveFile("kite-lab", "part", strings.Repeat("x", 1<<20))
	has(t, page.Enter("for n in 1 2 3 4 5 6 7 8; do cp part part$n; done"), "!quota")
	has(t, ada.Get("/lessons/kite-lab/kite-unaided").Text, "too large to keep")
	page.Enter("rm part?")
	has(t, ada.Get("/lessons/kite-lab/kite-unaided").Text, "Now with no help")
}

func TestAFullDatabaseDoesNotFillTheLabWithThoseWhoHaveLeft(t *testing.T) {
	t.Parallel()
	s := serverWith(t, Options{MaxLearners: 1, MaxData: 1})
	site := webtest.Listen(t, s)
	looker := webtest.NewVisitor(t, site).WithToken(fixtureToken)
	looker.OpenPlayground().Await("A cluster of your own")
	if err := s.app.Learners.Drop(secrets.Digest(fixtureToken)); err != nil {
		t.Errorf("a visitor who only looked stays in memory: %v", err)
	}

	worker := webtest.NewVisitor(t, site).WithToken(fixtureToken + "W")
	worker.Get("/playground")
	worker.SaveFile(play.PlaygroundID, "mine", "kept")
	if s.app.Learners.Drop(secrets.Digest(fixtureToken+"W")) == nil {
		t.Fatal("the work was saved, or dropped")
	}
	has(t, webtest.NewVisitor(t, site).Get("/playground").Text, "A cluster of your own")
	has(t, worker.OpenPlayground().Enter("cat mine"), "kept")
}

func TestNewcomersFromOneAddressShareABudgetAndLeaveAReserve(t *testing.T) {
	t.Parallel()
	s := withSessionBytes(t, 4<<20)
	site := webtest.Listen(t, s)
	returning := webtest.NewVisitor(t, site).WithToken(fixtureToken)
	learner, err := s.app.Store.Learner(fixtureToken)
	must(t, err)
	run, err := s.app.Course().Playground.Begin(0)
	must(t, err)
	state, err := run.Save().MarshalJSON()
	must(t, err)
	anHourAgo := progress.Place{Step: "play", Visited: time.Now().Add(-time.Hour)}
	must(t, s.app.Store.Save(learner, play.PlaygroundID, anHourAgo, state))

	admitted := func(address string) (count int) {
		for ; count < 100; count++ {
			v := webtest.NewVisitor(t, site)
			if got := v.Get("/playground", "X-Forwarded-For", address); got.StatusCode != http.StatusOK {
				has(t, got.Text+got.Header.Get("Refresh"), "The lab is full", "30")
				break
			}
			v.Connect(play.PlaygroundID, "play").Await("A cluster of your own")
		}
		return count
	}
	first, second, third := admitted("192.0.2.1"), admitted("192.0.2.2"), admitted("192.0.2.3")
	if first < 10 || second == 0 || second >= first || third != 0 {
		t.Errorf("three addresses got %d, %d and %d in", first, second, third)
	}
	has(t, returning.Get("/playground", "X-Forwarded-For", "192.0.2.1").Text, "A cluster of your own")
}

func TestANewcomerPastTheRateGetsAPageThatTriesAgain(t *testing.T) {
	t.Parallel()
	s := newLabServer(t)
	s.app.Newcomers = httprate.NewRateLimiter(1, time.Hour)
	site := webtest.Listen(t, s)
	c := webtest.NewVisitor(t, site).CreateClass("lesson=sampler")
	webtest.NewVisitor(t, site).Get("/playground")
	late := webtest.NewVisitor(t, site)
	got := late.Get("/playground")
	has(t, got.Status+got.Text+fmt.Sprint(got.Header), "429", "it will let you in", "Refresh:[30]")
	_, _, err := late.Connect(play.PlaygroundID, "play").Read(t.Context())
	has(t, fmt.Sprint(err), "will try again")
	has(t, c.Admit("Ben").Get("/lessons/sampler").Text, "Match them")
}
