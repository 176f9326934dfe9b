package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/handlers/teacher"
	"oplab/web/internal/webtest"
)

func TestEveryDrillBreaksWhatItSays(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs every drill")
	}
	t.Parallel()
	server := newServer(t)
	c := webtest.Visit(t, server).CreateClass("lesson=" + play.PlaygroundID)
	const cnpg = "https://oplab.example/cloudnative-pg/"
	const operator = "kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system"
	drills := map[string]struct{ look, symptom, repair string }{
		"pods": {
			look:    "kubectl wait --for=delete pod/lone; kubectl get pod lone",
			symptom: "NotFound",
			repair:  "true",
		},
		"nodes": {
			look:    "sleep 5; kubectl get pods",
			symptom: "Pending",
			repair:  "kubectl uncordon dev-worker dev-worker2",
		},
		"operators": {
			look:    "sleep 5; kubectl get deployments -n cnpg-system",
			symptom: "0/0",
			repair:  "kubectl scale deployment --all -n cnpg-system --replicas=1",
		},
		"permissions": {
			look: "kubectl apply -f " + cnpg + "sample.yaml; sleep 10; " +
				"kubectl logs -n cnpg-system deployment/cnpg-controller-manager",
			symptom: "forbidden",
			repair:  "kubectl apply -f " + cnpg + "operator.yaml",
		},
	}
	for _, drill := range server.app.Course().Drills {
		v := c.Admit(drill.ID)
		s := v.OpenPlayground()
		want := drills[drill.ID]
		// An operator that starts before its webhooks exist does not write its CA into them, so the clock is paused.
		s.Send(controls.Pause, "")
		s.Enter("kubectl apply -f " + cnpg + "crds.yaml -f " + cnpg + "operator.yaml")
		s.Send(controls.Speed, webtest.TopSpeed)
		s.Send(controls.Resume, "")
		s.Enter("kubectl create deployment web --image=nginx; kubectl run lone --image=nginx; sleep 60; " + operator)
		has(t, drill.ID+": "+c.Act("do=drill&fault="+drill.ID), "Broke 1 cluster.")
		if output := s.Enter(want.look); want.symptom == "" || !strings.Contains(output, want.symptom) {
			t.Errorf("after %s:\n%s", drill.ID, output)
		}
		check := "kubectl rollout status deployment/web && " + operator +
			" && kubectl get clusterrolebinding cluster-admin"
		has(t, s.Enter(want.repair+" && "+check+" && echo repaired"), "repaired")
		v.Post("/class/leave", "")
	}
}

func TestADrillIsOfferedAndRunOnlyWhereItCanBeRepaired(t *testing.T) {
	t.Parallel()
	c := webtest.Visit(t, newServer(t)).CreateClass("lesson=tour&lesson=" + play.PlaygroundID)
	ada, ben := c.Admit("Ada"), c.Admit("Ben")
	ada.OpenStep("tour", "self-heal").Await("Try to get rid of a pod")
	ben.OpenStep("tour", "sort-kinds").Await("class-bar")
	has(t, c.Get(c.Console).Text, "fault-pods", "fault-nodes", "fault-operators")
	has(t, c.Act("do=drill&fault=nodes"), "Broke 1 cluster.", "Skipped 1 learner")
	has(t, ben.Get("/lessons/tour/sort-kinds").Text, "!A drill")

	c.Act("do=hold&step=tour/self-heal")
	has(t, c.Get(c.Console).Text, "fault-pods", "fault-nodes", "!fault-operators", "!fault-permissions")
	has(t, c.Post(c.Console, "do=drill&fault=operators").Text, "could not repair")
	c.Act("do=hold&step=tour/install-order")
	has(t, c.Get(c.Console).Text, "!fault-", "could not repair")
	c.Act("do=hold&step=tour/meet-an-operator")
	has(t, c.Post(c.Console, "do=drill&fault=pods").Text, "until the exam or the vote is over")
}

func TestADrillAsksFirstAndRunsOnce(t *testing.T) {
	t.Parallel()
	c := webtest.Visit(t, newServer(t)).CreateClass("lesson=" + play.PlaygroundID)
	s := c.Admit("Ada").OpenPlayground()
	s.Enter("kubectl run first --image=nginx")
	form := c.Form("drill") + "&fault=pods"
	has(t, c.Question(form), "Delete every pod", "cannot undo")
	has(t, s.Enter("kubectl get pods"), "first", "!Terminating")

	has(t, c.Act(form), "Broke 1 cluster.")
	s.Enter("kubectl run second --image=nginx")
	asked := c.Post(c.Console, form).Header.Get(teacher.ConfirmHeader)
	if got := c.Post(c.Console, form+"&confirmed="+asked); got.StatusCode != http.StatusConflict {
		t.Errorf("a repeat got %s", got.Status)
	}
	has(t, s.Enter("kubectl get pod second"), "!Terminating", "!NotFound")
}

func TestADrillGivesAnIdleLearnerNoCredit(t *testing.T) {
	t.Parallel()
	server := newServer(t)
	c := webtest.Visit(t, server).CreateClass("lesson=tour")
	c.Act("do=hold&step=tour/self-heal")
	ada := c.Admit("Ada")
	s := ada.OpenStep("tour", "self-heal")
	old := strings.Fields(podsIn(s.Await("Try to get rid of a pod")))
	s.Send(controls.Speed, webtest.TopSpeed)
	has(t, c.Act("do=drill&fault=pods"), "Broke 1 cluster.")

	replaced := func(page string) bool {
		isOld := func(name string) bool { return strings.Contains(page, "Delete pod "+name) }
		return strings.Count(page, `class="pod running`) == 3 && !slices.ContainsFunc(old, isOld)
	}
	page := ""
	for !replaced(page) {
		page = s.Await("Delete pod")
	}
	has(t, c.Get(c.Console).Text, "0 of 1 are done")
	c.WantRows("Ada|0|0|0||0")

	s.Send(play.DeletePod, "default/"+strings.Fields(podsIn(page))[0])
	s.Await("Step done.")
	c.WantRows("Ada|0|0|0||1")
}

// settle plays a run until it has nothing more to do, or for five minutes of its cluster's time.
func settle(run play.Run) {
	for passed := time.Duration(0); passed < 5*time.Minute; run.Tick() {
		wait, busy := run.Next()
		if !busy {
			return
		}
		passed += wait
	}
}

func readyPods(run play.Run) (count int) {
	run.Screen().Look(func(c observe.Cluster) {
		objects, _ := c.Objects()
		for _, pod := range object.List[corev1.Pod](objects, "default") {
			if podstate.Ready(pod) && pod.DeletionTimestamp == nil {
				count++
			}
		}
	})
	return count
}

func TestTheBoardRepairsEveryDrillThatRunsWithoutATerminal(t *testing.T) {
	t.Parallel()
	course := describe(builtinCourse(t))
	tried := 0
	for _, lesson := range course.Lessons() {
		for i, step := range lesson.Steps {
			for _, drill := range course.Drills {
				if step.Lab != nil || !drill.RepairableIn(step) {
					continue
				}
				tried++
				run, err := lesson.Begin(i)
				must(t, err)
				settle(run)
				before := readyPods(run)
				run.RunDrill(drill.Run)
				settle(run)
				for _, node := range []string{"dev-worker", "dev-worker2"} {
					must(t, run.Do(play.Intent{Do: play.Uncordon, Step: step.ID.Value, Item: node}))
				}
				settle(run)
				if after := readyPods(run); after != before {
					t.Errorf("%s on %s/%s: %d of %d pods came back", drill.ID, lesson.ID, step.ID.Value, after, before)
				}
				run.Close()
			}
		}
	}
	if tried == 0 {
		t.Error("no drill runs without a terminal")
	}
}
