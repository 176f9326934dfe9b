package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/lesson/play"
	"oplab/internal/testutil/pgtest"
)

// balanced returns a site whose requests go to each of three replicas in turn.
func balanced(t *testing.T) (site, database string, replicas []*Server) {
	c, err := labCourse()
	must(t, err)
	database = pgtest.New(t)
	for range 3 {
		replicas = append(replicas, serverOf(t, c, database))
	}
	var turn atomic.Int64
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { replicas[turn.Add(1)%3].ServeHTTP(w, r) })), database, replicas
}

func inMemory(replicas []*Server) (learners int) {
	for _, s := range replicas {
		learners += s.learners.Count()
	}
	return learners
}

func TestALearnerHasOneClusterWhicheverReplicaIsAsked(t *testing.T) {
	site, _, replicas := balanced(t)
	ada := newVisitor(t, site)
	ada.inPlayground().enter("kubectl create configmap hers; echo noted > notes.txt")
	client := clientOf(t, ada.post(kubeconfigURL, "").body)
	for range replicas {
		has(t, ada.connectTo(play.PlaygroundID, "play").enter("kubectl get configmaps"), "hers")
		has(t, ada.get("/desk/"+play.PlaygroundID+"/file?path=/home/lab/notes.txt").body, "noted")
		_, err := client.ConfigMaps("default").Get(t.Context(), "hers", metav1.GetOptions{})
		must(t, err)
		if policies := ada.get("/playground").Header.Values("Content-Security-Policy"); len(policies) != 1 || !strings.Contains(policies[0], labStyles) {
			t.Errorf("the policies are %q", policies)
		}
	}
	if count := inMemory(replicas); count != 1 {
		t.Errorf("she is in memory %d times", count)
	}

	other := newVisitor(t, site)
	other.on("sampler", "look-up").enter("kubectl create configmap elsewhere")
	other.post(find(t, ada.post("/progress/link", "").body, `/progress/link/\w+`), "")
	has(t, other.inPlayground().enter("kubectl get configmaps"), "hers")
	has(t, ada.on("sampler", "look-up").enter("kubectl get configmaps"), "elsewhere")
	ada.post("/progress/erase", "")
	if count := inMemory(replicas); count != 0 {
		t.Errorf("after erasing, %d are in memory", count)
	}
}

func TestAClassAndAWidgetWorkAcrossReplicas(t *testing.T) {
	site, _, replicas := balanced(t)
	c := newVisitor(t, site).teach("lesson=sampler")
	var learners []visitor
	for _, nickname := range []string{"Ada", "Ben", "Cy"} {
		v := newVisitor(t, site)
		v.on("sampler", "look-up").enter("kubectl create configmap before-class")
		widget := v.get("/embed").body
		v.touch(widget).enter("kubectl create configmap in-widget")
		has(t, v.join(c.code, nickname).body, "You are in")
		has(t, v.on("sampler", "look-up").enter("kubectl get configmaps"), "before-class")
		v.post(find(t, widget, `/continue/[^"]+`), "")
		learners = append(learners, v)
		c.get(c.console) // The next learner starts at another replica.
	}
	c.order("do=hold&step=sampler/guess")
	projector := c.dial(c.console + "/projector/live")
	for _, v := range learners {
		v.on("sampler", "guess").send(play.Choose, "there")
	}
	projector.await("3 of 3 have voted")
	c.order("do=delete")
	for _, v := range learners {
		has(t, v.inPlayground().enter("kubectl get configmaps"), "in-widget")
	}
	if count := inMemory(replicas); count != len(learners) {
		t.Errorf("%d learners are in memory", count)
	}
}

func TestAReplicaThatWasThoughtDeadLetsGoOfItsLearners(t *testing.T) {
	site, database, replicas := balanced(t)
	ada := newVisitor(t, site)
	page := ada.on("sampler", "match")
	page.await("match")
	pgtest.Exec(t, database, "DELETE FROM replicas")
	for err := error(nil); err == nil; {
		_, _, err = page.Read(t.Context())
	}
	for inMemory(replicas) > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	has(t, ada.on("sampler", "look-up").enter("kubectl get configmaps"), "flag")
	if count := inMemory(replicas); count != 1 {
		t.Errorf("she is in memory %d times", count)
	}
}

func TestAReplicaIsNotReadyWithoutItsDatabase(t *testing.T) {
	c, err := labCourse()
	must(t, err)
	s := serverOf(t, c, pgtest.New(t))
	status := func(path string) int {
		response := httptest.NewRecorder()
		s.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		return response.Code
	}
	before := status("/readyz")
	must(t, s.store.Close())
	if ready, alive := status("/readyz"), status("/healthz"); before != http.StatusOK || ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		t.Errorf("it was %d, and then ready is %d and alive %d", before, ready, alive)
	}
}

func TestALearnerWhoseWorkIsRefusedStaysAtTheirReplicaAndCanErase(t *testing.T) {
	options := Options{Data: pgtest.New(t), MaxData: 8 << 20}
	there := newVisitor(t, listen(t, serverWith(t, options)))
	c := newVisitor(t, there.site).teach("lesson=sampler")
	here := there // The same browser reaches a second replica, which does not have the classes.
	here.site = listen(t, serverWith(t, options))
	page := here.inPlayground()
	here.saveNoise(2 << 20)
	has(t, page.await("Your work is not being saved"), "your 1 MiB of storage")

	has(t, there.join(c.code, "Ada").body, "until your work is saved")
	page = there.inPlayground()
	has(t, page.enter("ls"), "noise.txt")
	there.post("/progress/erase", "")
	page.await("load " + erasedPath)
}

func TestAReadOnlyDatabaseIsNotReadyAndLosesNothing(t *testing.T) {
	database := pgtest.NewServer(t)
	setReadOnly := func(value string) {
		pgtest.Exec(t, database.URL, "ALTER SYSTEM SET default_transaction_read_only = "+value)
		pgtest.Exec(t, database.URL, "SELECT pg_reload_conf()")
	}
	s := serverWith(t, Options{Data: database.URL})
	ada := newVisitor(t, listen(t, s))
	awaitReadiness := func(status int) {
		deadline := time.Now().Add(time.Minute)
		for ; ada.get("/readyz").StatusCode != status; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("/readyz never gave %d", status)
			}
		}
	}
	page := ada.inPlayground()
	setReadOnly("on")
	awaitReadiness(http.StatusServiceUnavailable)
	has(t, newVisitor(t, ada.site).get("/playground").body, "does not accept changes", "!SQLSTATE")
	page.enter("echo mine > notes.txt")
	has(t, ada.get("/playground").body, "!SQLSTATE")
	ada.inPlayground().await("because the database does not accept changes")

	setReadOnly("off")
	awaitReadiness(http.StatusOK)
	must(t, s.Shutdown())
	ada.site = listen(t, serverWith(t, Options{Data: database.URL}))
	has(t, ada.inPlayground().enter("cat notes.txt"), "mine")
}
