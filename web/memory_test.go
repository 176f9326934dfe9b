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

	"github.com/coder/websocket/wsjson"
	"github.com/go-chi/httprate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/desk"
	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

var (
	greedyWidgets = flag.Int("widgets", 12, "how many widgets try to save 15 MiB")
	ownSite       = flag.String("site", "", "the address of a server on this machine, to try those widgets on in place of the test's own")
)

func mebibytes(n int) string { return strings.Repeat("x", n<<20) }

func (v visitor) save(lesson, name, text string) reply {
	v.t.Helper()
	return v.request(http.MethodPut, "/desk/"+lesson+"/file?path="+name, text)
}

// largeManifests is as much as a widget takes: CRDs with long schemas, and ConfigMaps.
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
	var text strings.Builder
	for n := range 4 {
		fmt.Fprintf(&text, crd, n)
		for field := range 1500 {
			fmt.Fprintf(&text, "            field%d: {type: string, description: %s}\n", field, strings.Repeat("word ", 30))
		}
	}
	for n := 0; text.Len() < desk.MaxManifests-21_000; n++ {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: map%d}, data: {a: %s}}\n", n, strings.Repeat("x", 20_000))
	}
	return []byte(text.String() + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: last}}\n")
}

func TestGreedyWidgetsLeaveRoomForALessonAndForAWidgetsManifests(t *testing.T) {
	site := *ownSite
	if site == "" {
		c, err := course()
		must(t, err)
		s, err := open(Options{MaxMemory: 2 << 30})
		must(t, err)
		s.use(c)
		t.Cleanup(s.Close)
		site = listen(t, s)
	}
	v, large := newVisitor(t, site), mebibytes(15)
	for range *greedyWidgets {
		page := v.get("/embed").body
		v.touch(page).await("Try it")
		got := v.save(play.SandboxID, "large&"+html.UnescapeString(find(t, page, `data-query="([^"]+)"`)), large)
		if got.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(got.body, "The limit is 4 MiB") {
			t.Fatalf("a widget's 15 MiB got %s: %s", got.Status, got.body)
		}
	}
	has(t, newVisitor(t, site).inPlayground().enter("kubectl create deployment web --image=nginx"), "created")

	widget := v.touch(v.get("/embed").body)
	must(t, wsjson.Write(t.Context(), widget.Conn, message{Manifests: largeManifests()}))
	has(t, widget.awaitOutput("kubectl apply"), "kind3s.example.com serverside-applied", "configmap/last created", "!quota", "!rror")
	has(t, widget.enter("for n in 1 2 3; do cp objects.yaml $n; done"), "limited to 4 MiB in a widget")
}

// withSessionBytes returns a server with a budget of its own, which believes what a visitor says of their address.
func withSessionBytes(t *testing.T, bytes int64) *Server {
	s := serverWith(t, Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	must(t, s.learners.Close())
	s.learners = live.NewLearners(live.Limits{Learners: 1000, SessionBytes: bytes}, s.store)
	s.guests = s.learners.Guests()
	return s
}

func TestALearnerWhoPassesTheirShareIsRefusedAndCanGoOn(t *testing.T) {
	s := withSessionBytes(t, 96<<20) // A learner's share is a quarter.
	site := listen(t, s)
	ada := newVisitor(t, site)
	page := ada.inPlayground()
	has(t, ada.save(play.PlaygroundID, "large", mebibytes(15)).body, "your share of the server's memory, which is 24 MiB")
	has(t, ada.save(play.PlaygroundID, "part", strings.Repeat("x", 900_000)).Status, "200")
	fill := "for n in $(seq 40); do kubectl create configmap m$n --from-file=part || break; done"
	has(t, page.enter(fill), "m20 created", "exceeded quota", "your share", "!m40 created")
	has(t, page.enter("for n in 1 2 3; do cp part part$n; done"), "Disk quota exceeded", "your share")

	has(t, newVisitor(t, site).inPlayground().enter("kubectl create configmap other"), "created")
	has(t, ada.on("sampler", "look-up").enter("kubectl create configmap elsewhere"), "created")
	page.send(play.Reset, "")
	page.await("undo-bar")
	has(t, page.enter("kubectl create configmap after"), "created")
	if s.Close(); s.learners.MemoryUsed() != 0 {
		t.Errorf("%d bytes are still counted", s.learners.MemoryUsed())
	}
}

func TestOneLearnersOpenLabsShareOneShare(t *testing.T) {
	s := withSessionBytes(t, 64<<20)
	ada := newVisitor(t, listen(t, s)).as(fixtureToken)
	fill := "for n in 1 2 3 4 5 6 7 8; do cp part part$n; done; echo filled"
	part := strings.Repeat("x", 1<<20)
	ada.on("sampler", "look-up")
	ada.save("sampler", "part", part)
	has(t, ada.connectTo("sampler", "look-up").enter(fill), "!quota")
	must(t, s.learners.Forget(store.Digest(fixtureToken)))

	page := ada.inPlayground()
	ada.save(play.PlaygroundID, "part", part)
	has(t, page.enter(fill), "!quota")
	has(t, ada.get("/lessons/sampler/look-up").body, "Close one of them")
	must(t, page.CloseNow())
	eventually(t, func() bool { return ada.get("/lessons/sampler/look-up").StatusCode == http.StatusOK })
	has(t, ada.connectTo("sampler", "look-up").enter("ls"), "part8")
}

func TestAStepThatIsTooLargeToKeepIsNotLeft(t *testing.T) {
	ada := newVisitor(t, listen(t, withSessionBytes(t, 64<<20)))
	page := ada.on("kite-lab", "teach-the-kite")
	ada.save("kite-lab", "part", strings.Repeat("x", 1<<20))
	has(t, page.enter("for n in 1 2 3 4 5 6 7 8; do cp part part$n; done"), "!quota")
	has(t, ada.get("/lessons/kite-lab/kite-unaided").body, "too large to keep")
	page.enter("rm part?")
	has(t, ada.get("/lessons/kite-lab/kite-unaided").body, "Now with no help")
}

func TestAFullDatabaseDoesNotFillTheLabWithThoseWhoHaveLeft(t *testing.T) {
	s := serverWith(t, Options{MaxLearners: 1, MaxData: 1})
	site := listen(t, s)
	looker := newVisitor(t, site).as(fixtureToken)
	looker.inPlayground().await("A cluster of your own")
	if err := s.learners.Forget(store.Digest(fixtureToken)); err != nil {
		t.Errorf("a visitor who only looked stays in memory: %v", err)
	}

	worker := newVisitor(t, site).as(fixtureToken + "W")
	worker.get("/playground")
	worker.save(play.PlaygroundID, "mine", "kept")
	if s.learners.Forget(store.Digest(fixtureToken+"W")) == nil {
		t.Fatal("the work was saved, or dropped")
	}
	has(t, newVisitor(t, site).get("/playground").body, "A cluster of your own")
	has(t, worker.inPlayground().enter("cat mine"), "kept")
}

func TestNewcomersFromOneAddressShareABudgetAndLeaveAReserve(t *testing.T) {
	s := withSessionBytes(t, 4<<20)
	site := listen(t, s)
	returning := newVisitor(t, site).as(fixtureToken)
	learner, err := s.store.Learner(fixtureToken)
	must(t, err)
	run, err := s.course.Load().Playground.Begin(0)
	must(t, err)
	state, err := run.Save().MarshalJSON()
	must(t, err)
	must(t, s.store.Save(learner, play.PlaygroundID, store.Place{Step: "play", Visited: time.Now().Add(-time.Hour)}, state))

	admitted := func(address string) (count int) {
		for ; count < 100; count++ {
			v := newVisitor(t, site)
			if got := v.get("/playground", "X-Forwarded-For", address); got.StatusCode != http.StatusOK {
				has(t, got.body+got.Header.Get("Refresh"), "The lab is full", "30")
				break
			}
			v.connectTo(play.PlaygroundID, "play").await("A cluster of your own")
		}
		return count
	}
	first, second, third := admitted("192.0.2.1"), admitted("192.0.2.2"), admitted("192.0.2.3")
	if first < 10 || second == 0 || second >= first || third != 0 {
		t.Errorf("three addresses got %d, %d and %d in", first, second, third)
	}
	has(t, returning.get("/playground", "X-Forwarded-For", "192.0.2.1").body, "A cluster of your own")
}

func TestANewcomerPastTheRateGetsAPageThatTriesAgain(t *testing.T) {
	s := newLabServer(t)
	s.newcomers = httprate.NewRateLimiter(1, time.Hour)
	site := listen(t, s)
	c := newVisitor(t, site).teach("lesson=sampler")
	newVisitor(t, site).get("/playground")
	late := newVisitor(t, site)
	got := late.get("/playground")
	has(t, got.Status+got.body+fmt.Sprint(got.Header), "429", "it will let you in", "Refresh:[30]")
	_, _, err := late.connectTo(play.PlaygroundID, "play").Read(t.Context())
	has(t, fmt.Sprint(err), "will try again")
	has(t, c.admits("Ben").get("/lessons/sampler").body, "Match them")
}
