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
	"oplab/web/internal/live"
)

func TestEveryDrillBreaksWhatItSays(t *testing.T) {
	server := newServer(t)
	c := newVisitor(t, listen(t, server)).teach("lesson=" + play.PlaygroundID)
	const cnpg = "https://oplab.example/cloudnative-pg/"
	const operator = "kubectl rollout status deployment/cnpg-controller-manager -n cnpg-system"
	drills := map[string]struct{ look, symptom, repair string }{
		"pods":        {"kubectl wait --for=delete pod/lone; kubectl get pod lone", "NotFound", "true"},
		"nodes":       {"sleep 5; kubectl get pods", "Pending", "kubectl uncordon dev-worker dev-worker2"},
		"operators":   {"sleep 5; kubectl get deployments -n cnpg-system", "0/0", "kubectl scale deployment --all -n cnpg-system --replicas=1"},
		"permissions": {"kubectl apply -f " + cnpg + "sample.yaml; sleep 10; kubectl logs -n cnpg-system deployment/cnpg-controller-manager", "forbidden", "kubectl apply -f " + cnpg + "operator.yaml"},
	}
	for _, drill := range server.course.Load().Drills {
		v := c.admits(drill.ID)
		s, want := v.inPlayground(), drills[drill.ID]
		// An operator that starts before its webhooks exist does not give them its authority, so the clock waits.
		s.send(live.Pause, "")
		s.enter("kubectl apply -f " + cnpg + "crds.yaml -f " + cnpg + "operator.yaml")
		s.send(live.Speed, flatOut)
		s.send(live.Resume, "")
		s.enter("kubectl create deployment web --image=nginx; kubectl run lone --image=nginx; sleep 60; " + operator)
		has(t, drill.ID+": "+c.order("do=drill&fault="+drill.ID), "Broke 1 cluster.")
		if output := s.enter(want.look); want.symptom == "" || !strings.Contains(output, want.symptom) {
			t.Errorf("after %s:\n%s", drill.ID, output)
		}
		has(t, s.enter(want.repair+" && kubectl rollout status deployment/web && "+operator+" && kubectl get clusterrolebinding cluster-admin && echo mended"), "mended")
		v.post("/class/leave", "")
	}
}

func TestADrillIsOfferedAndRunOnlyWhereItCanBeRepaired(t *testing.T) {
	c := newVisitor(t, listen(t, newServer(t))).teach("lesson=tour&lesson=" + play.PlaygroundID)
	ada, ben := c.admits("Ada"), c.admits("Ben")
	ada.on("tour", "self-heal").await("Try to get rid of a pod")
	ben.on("tour", "sort-kinds").await("class-bar")
	has(t, c.get(c.console).body, "fault-pods", "fault-nodes", "fault-operators")
	has(t, c.order("do=drill&fault=nodes"), "Broke 1 cluster.", "Skipped 1 learner")
	has(t, ben.get("/lessons/tour/sort-kinds").body, "!A drill")

	c.order("do=hold&step=tour/self-heal")
	has(t, c.get(c.console).body, "fault-pods", "fault-nodes", "!fault-operators", "!fault-permissions")
	has(t, c.post(c.console, "do=drill&fault=operators").body, "could not repair")
	c.order("do=hold&step=tour/install-order")
	has(t, c.get(c.console).body, "!fault-", "could not repair")
	c.order("do=hold&step=tour/meet-an-operator")
	has(t, c.post(c.console, "do=drill&fault=pods").body, "until the exam or the vote is over")
}

func TestADrillAsksFirstAndRunsOnce(t *testing.T) {
	c := newVisitor(t, listen(t, newServer(t))).teach("lesson=" + play.PlaygroundID)
	s := c.admits("Ada").inPlayground()
	s.enter("kubectl run first --image=nginx")
	form := c.formOf("drill") + "&fault=pods"
	has(t, c.question(form), "Delete every pod", "cannot undo")
	has(t, s.enter("kubectl get pods"), "first", "!Terminating")

	has(t, c.order(form), "Broke 1 cluster.")
	s.enter("kubectl run second --image=nginx")
	asked := c.post(c.console, form).Header.Get(confirmHeader)
	if got := c.post(c.console, form+"&confirmed="+asked); got.StatusCode != http.StatusConflict {
		t.Errorf("a repeat got %s", got.Status)
	}
	has(t, s.enter("kubectl get pod second"), "!Terminating", "!NotFound")
}

func TestADrillGivesAnIdleLearnerNoCredit(t *testing.T) {
	server := newServer(t)
	c := newVisitor(t, listen(t, server)).teach("lesson=tour")
	c.order("do=hold&step=tour/self-heal")
	ada := c.admits("Ada")
	s := ada.on("tour", "self-heal")
	old := strings.Fields(podsIn(s.await("Try to get rid of a pod")))
	s.send(live.Speed, flatOut)
	has(t, c.order("do=drill&fault=pods"), "Broke 1 cluster.")

	replaced := func(page string) bool {
		isOld := func(name string) bool { return strings.Contains(page, "Delete pod "+name) }
		return strings.Count(page, `class="pod running`) == 3 && !slices.ContainsFunc(old, isOld)
	}
	page := ""
	for !replaced(page) {
		page = s.await("Delete pod")
	}
	has(t, c.get(c.console).body, "0 of 1 are done")
	c.wantRows("Ada|0|0|0||0")

	s.send(play.DeletePod, "default/"+strings.Fields(podsIn(page))[0])
	s.await("Step done.")
	c.wantRows("Ada|0|0|0||1")
}

// settle plays a run until it rests, or for five minutes of its cluster's time.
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
			count += oneIf(podstate.Ready(pod) && pod.DeletionTimestamp == nil)
		}
	})
	return count
}

func TestTheBoardRepairsEveryDrillThatRunsWithoutATerminal(t *testing.T) {
	outline, tried := newServer(t).course.Load(), 0
	for _, lesson := range outline.Lessons() {
		for i, step := range lesson.Steps {
			for _, drill := range outline.Drills {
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
