package web

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/lesson/play"
	"oplab/internal/testutil/pgtest"
	"oplab/web/internal/request"
	"oplab/web/internal/views"
	"oplab/web/internal/webtest"
)

// balanced returns a site that sends each request to the next of three replicas.
func balanced(t *testing.T) (site, database string, replicas []*Server) {
	database = pgtest.New(t)
	for range 3 {
		replicas = append(replicas, labServerIn(t, database))
	}
	var requests atomic.Int64
	site = webtest.Listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replicas[requests.Add(1)%3].ServeHTTP(w, r)
	}))
	return site, database, replicas
}

func inMemory(replicas []*Server) (learners int) {
	for _, s := range replicas {
		learners += s.app.Learners.Count()
	}
	return learners
}

func TestALearnerHasOneClusterWhicheverReplicaIsAsked(t *testing.T) {
	t.Parallel()
	site, _, replicas := balanced(t)
	ada := webtest.NewVisitor(t, site)
	ada.OpenPlayground().Enter("kubectl create configmap hers; echo noted > notes.txt")
	client := clientOf(t, ada.Post(kubeconfigURL, "").Text)
	for range replicas {
		has(t, ada.Connect(play.PlaygroundID, "play").Enter("kubectl get configmaps"), "hers")
		has(t, ada.Get("/workspace/"+play.PlaygroundID+"/file?path=/home/lab/notes.txt").Text, "noted")
		_, err := client.ConfigMaps("default").Get(t.Context(), "hers", metav1.GetOptions{})
		must(t, err)
		policies := ada.Get("/playground").Header.Values("Content-Security-Policy")
		if len(policies) != 1 || !strings.Contains(policies[0], request.LabStyles) {
			t.Errorf("the policies are %q", policies)
		}
	}
	if count := inMemory(replicas); count != 1 {
		t.Errorf("she is in memory %d times", count)
	}

	other := webtest.NewVisitor(t, site)
	other.OpenStep("sampler", "look-up").Enter("kubectl create configmap elsewhere")
	other.Post(ada.PrivateLink(), "")
	has(t, other.OpenPlayground().Enter("kubectl get configmaps"), "hers")
	has(t, ada.OpenStep("sampler", "look-up").Enter("kubectl get configmaps"), "elsewhere")
	ada.Post("/progress/erase", "")
	if count := inMemory(replicas); count != 0 {
		t.Errorf("after erasing, %d are in memory", count)
	}
}

func TestAClassAndAWidgetWorkAcrossReplicas(t *testing.T) {
	t.Parallel()
	site, _, replicas := balanced(t)
	c := webtest.NewVisitor(t, site).CreateClass("lesson=sampler")
	var learners []webtest.Visitor
	for _, nickname := range []string{"Ada", "Ben", "Cy"} {
		v := webtest.NewVisitor(t, site)
		v.OpenStep("sampler", "look-up").Enter("kubectl create configmap before-class")
		widget := v.Get("/embed").Text
		v.StartWidget(widget).Enter("kubectl create configmap in-widget")
		has(t, v.Join(c.Code, nickname).Text, "You are in")
		has(t, v.OpenStep("sampler", "look-up").Enter("kubectl get configmaps"), "before-class")
		v.Post(find(t, widget, `/continue/[^"]+`), "")
		learners = append(learners, v)
		c.Get(c.Console) // The next learner starts at another replica.
	}
	c.Act("do=hold&step=sampler/guess")
	projector := c.Dial(c.Console + "/projector/live")
	for _, v := range learners {
		v.OpenStep("sampler", "guess").Send(play.Choose, "there")
	}
	projector.Await("3 of 3 have voted")
	c.Act("do=delete")
	for _, v := range learners {
		has(t, v.OpenPlayground().Enter("kubectl get configmaps"), "in-widget")
	}
	if count := inMemory(replicas); count != len(learners) {
		t.Errorf("%d learners are in memory", count)
	}
}

func TestAReplicaThatWasThoughtDeadLetsGoOfItsLearners(t *testing.T) {
	t.Parallel()
	site, database, replicas := balanced(t)
	ada := webtest.NewVisitor(t, site)
	page := ada.OpenStep("sampler", "match")
	page.Await("match")
	pgtest.Exec(t, database, "DELETE FROM replicas")
	page.Drain()
	eventually(t, func() bool { return inMemory(replicas) == 0 })
	has(t, ada.OpenStep("sampler", "look-up").Enter("kubectl get configmaps"), "flag")
	if count := inMemory(replicas); count != 1 {
		t.Errorf("she is in memory %d times", count)
	}
}

func TestAReplicaIsNotReadyWithoutItsDatabase(t *testing.T) {
	t.Parallel()
	s := labServerIn(t, pgtest.New(t))
	before := statusOf(t, s, "/readyz")
	must(t, s.app.Store.Close())
	ready, alive := statusOf(t, s, "/readyz"), statusOf(t, s, "/healthz")
	if before != http.StatusOK || ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		t.Errorf("it was %d, and then ready is %d and alive %d", before, ready, alive)
	}
}

func TestALearnerWhoseWorkIsRefusedStaysAtTheirReplicaAndCanErase(t *testing.T) {
	t.Parallel()
	options := Options{Data: pgtest.New(t), MaxData: 8 << 20}
	there := webtest.Visit(t, serverWith(t, options))
	c := webtest.NewVisitor(t, there.Site).CreateClass("lesson=sampler")
	here := there // The same browser reaches a second replica, which does not have the classes.
	here.Site = webtest.Listen(t, serverWith(t, options))
	page := here.OpenPlayground()
	saveNoise(here, 2<<20)
	has(t, page.Await("Your work is not being saved"), "your 1 MiB of storage")

	has(t, there.Join(c.Code, "Ada").Text, "until your work is saved")
	page = there.OpenPlayground()
	has(t, page.Enter("ls"), "noise.txt")
	there.Post("/progress/erase", "")
	page.Await("load " + views.ErasedURL)
}

func TestAReadOnlyDatabaseIsNotReadyAndLosesNothing(t *testing.T) {
	t.Parallel()
	database := pgtest.NewServer(t)
	setReadOnly := func(value string) {
		pgtest.Exec(t, database.URL, "ALTER SYSTEM SET default_transaction_read_only = "+value)
		pgtest.Exec(t, database.URL, "SELECT pg_reload_conf()")
	}
	s := serverWith(t, Options{Data: database.URL})
	ada := webtest.Visit(t, s)
	awaitReadiness := func(status int) {
		t.Helper()
		eventually(t, func() bool { return ada.Get("/readyz").StatusCode == status })
	}
	page := ada.OpenPlayground()
	setReadOnly("on")
	awaitReadiness(http.StatusServiceUnavailable)
	has(t, webtest.NewVisitor(t, ada.Site).Get("/playground").Text, "does not accept changes", "!SQLSTATE")
	page.Enter("echo mine > notes.txt")
	has(t, ada.Get("/playground").Text, "!SQLSTATE")
	ada.OpenPlayground().Await("because the database does not accept changes")

	setReadOnly("off")
	awaitReadiness(http.StatusOK)
	must(t, s.Shutdown())
	ada.Site = webtest.Listen(t, serverWith(t, Options{Data: database.URL}))
	has(t, ada.OpenPlayground().Enter("cat notes.txt"), "mine")
}
