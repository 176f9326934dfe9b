package web

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"oplab/internal/lesson/inspect"
	"oplab/internal/lesson/play"
	"oplab/web/internal/webtest"
)

var newFixture = flag.String("fixture", "", "a new folder under testdata, for a database in the present format")

// Each folder is a database as a release left it. Never change such a folder: add another when a format changes.
func TestEveryReleasedDatabaseOpens(t *testing.T) {
	t.Parallel()
	if *newFixture != "" {
		makeFixture(t, filepath.Join("testdata", *newFixture))
	}
	folders, _ := filepath.Glob("testdata/format-*")
	if len(folders) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			checkFixture(t, folder)
		})
	}
}

func checkFixture(t *testing.T, folder string) {
	data := t.TempDir()
	must(t, os.CopyFS(data, os.DirFS(folder)))
	// A server erases old data as it starts, so the fixture's times are moved into the future.
	execSQL(t, data, "UPDATE lessons SET saved = saved + 1e12")
	shared, _ := os.ReadFile(filepath.Join(folder, "shared.txt")) // The first two formats have no shared clusters.
	if shared != nil {
		execSQL(t, data, "UPDATE shares SET expires = 1e15")
	}
	execSQL(t, data, "UPDATE links SET expires = 1e15")

	v := webtest.Visit(t, labServerIn(t, data)).WithToken(fixtureToken)
	has(t, v.Get("/").Text, "1 of 2 lessons done")
	has(t, v.Get("/lessons/sampler").Text, "Look it up", "<code>teal</code>", `aria-checked="true"`)
	output := v.OpenStep("sampler", "look-up").Enter("cat mine/notes.txt; kubectl rollout status deployment/web")
	has(t, output, "café", "successfully rolled out")
	checkOnlyTheLearnersObjectsAreShown(t, v)
	has(t, v.Get("/exam/resume").Text, "Saved: marmalade")
	v.Connect(play.ExamID, "2").HandIn()
	has(t, v.Get("/exam/report").Text, "You scored 75%")

	if link, err := os.ReadFile(filepath.Join(folder, "teacher.txt")); err == nil { // The first format has no classes.
		c := webtest.Teacher{Visitor: webtest.NewVisitor(t, v.Site)}
		c.Console = c.Get(string(link)).Request.URL.Path
		has(t, c.Results()[1], "Zoë|1|1|")
		zoe := webtest.NewVisitor(t, v.Site).WithToken(fixtureToken + "ZOE")
		has(t, zoe.Get("/lessons/sampler").Text, "<b>Zoë</b>", "Watch the big screen", "Look again")
	}
	if link, err := os.ReadFile(filepath.Join(folder, "link.txt")); err == nil { // The first three have no copies.
		other := webtest.NewVisitor(t, v.Site)
		page := other.Post(string(link), "").Text
		has(t, other.OpenPlayground().Enter("cat notes.txt"), "later")
		other.Post("/progress/copies/restore", "id="+find(t, page, `name="id" value="(\w+)"`))
		has(t, other.OpenPlayground().Enter("cat notes.txt"), "earlier")
	}
	if shared != nil {
		other := webtest.NewVisitor(t, v.Site)
		other.Post(string(shared), "")
		const line = "kubectl get greeting hello; kubectl delete configmap hello; kubectl get configmaps -o name"
		has(t, other.OpenPlayground().Enter(line), "True", "configmap/hello")
	}
}

// checkOnlyTheLearnersObjectsAreShown checks that the board, the inspector's index and the download can tell the saved
// objects from the default objects, including those that a cluster gains when it opens.
func checkOnlyTheLearnersObjectsAreShown(t *testing.T, v webtest.Visitor) {
	defaults := []string{"!system:", "!ClusterRole", "!APIService", "!Lease", "!PriorityClass", "!kube-apiserver"}
	page := v.Get("/lessons/sampler").Text
	has(t, page, "<b>web</b>")
	has(t, find(t, page, `(?s)<ul id="loose".*?</ul>`), append(defaults, "flag", "lamp")...)

	s := v.Connect("sampler", "look-up")
	s.Send(play.Inspect, inspect.Objects)
	index := s.Await(`data-item="object/configmaps/default/lamp"`)
	targets := strings.Join(regexp.MustCompile(`data-item="object/[^"]+"`).FindAllString(index, -1), "\n")
	has(t, targets, "configmaps/default/flag", "deployments.apps/default/web", "pods/default/web-",
		"!rbac", "!apiservices", "!leases", "!nodes", "!pods/kube-system", "!-controller")

	has(t, v.Get("/cluster/sampler/manifests.yaml").Text,
		append(defaults, "name: lamp", "name: web", "!kubectl patch", "!You deleted", "!You changed")...)
}

func makeFixture(t *testing.T, data string) {
	must(t, os.Mkdir(data, 0o755))
	saveLink := func(name, path string) { must(t, os.WriteFile(filepath.Join(data, name), []byte(path), 0o644)) }
	server := labServerIn(t, data)
	v := webtest.Visit(t, server).WithToken(fixtureToken)
	for _, step := range server.app.Course().Lesson("kite-lab").Steps {
		s := v.OpenStep("kite-lab", step.ID.Value)
		s.Send(play.Solve, "")
		if step.HasTask() {
			s.Await("Step done.")
		} else {
			s.Await(step.Title)
		}
	}
	s := v.OpenStep("sampler", "look-up")
	s.Reply("colour", "teal")
	s.Send(play.Flip, "lamp")
	s.Enter("mkdir mine && echo café > mine/notes.txt && kubectl create deployment web --image=nginx --replicas=2")
	s = v.OpenPlayground()
	const greeting = "https://oplab.example/greeting/"
	s.Enter("kubectl apply -f " + greeting + "crds.yaml -f " + greeting + "operator.yaml && " +
		"kubectl apply -f " + greeting + "sample.yaml && kubectl wait --for=condition=Ready greeting/hello")
	saveLink("shared.txt", s.Share())
	v.Post("/exam", "")
	v.Connect(play.ExamID, "1").Enter("kubectl create configmap a")
	v.Get("/exam/2")
	s = v.Connect(play.ExamID, "2")
	s.Reply("word", "marmalade")
	s.Await("Saved:")

	c := webtest.NewVisitor(t, v.Site).CreateClass("lesson=sampler&days=never")
	zoe := webtest.NewVisitor(t, v.Site).WithToken(fixtureToken + "ZOE")
	c.Act("do=hold&step=sampler/guess")
	zoe.Join(c.Code, "Zoë")
	s = zoe.Connect("sampler", "guess")
	s.Send(play.Choose, "there")
	s.Await(" checked")
	c.Act("do=hint&text=Look+again")
	c.Act("do=run")
	saveLink("teacher.txt", c.Link())

	laptop, phone := webtest.NewVisitor(t, v.Site), webtest.NewVisitor(t, v.Site)
	laptop.OpenPlayground().Enter("echo earlier > notes.txt")
	phone.OpenPlayground().Enter("echo later > notes.txt")
	link := laptop.PrivateLink()
	phone.Post(link, "")
	saveLink("link.txt", link)
	must(t, server.Shutdown())
	must(t, os.Remove(filepath.Join(data, "oplab.lock")))
}
