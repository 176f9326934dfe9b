package web

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/lesson/play"
	"oplab/web/internal/webtest"
)

func TestAnActionThatIsSentTwiceFromOneStateIsDoneOnce(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	s := v.OpenStep("kite-lab", "teach-the-kite")
	s.Enter("kubectl create configmap mine")
	send := func(do string, seen int) {
		s.WriteJSON(play.Intent{Do: do, Step: s.Step, Seen: seen})
	}
	send(play.Reset, 1)
	s.Await("undo-bar")
	s.Enter("kubectl create configmap later")
	send(play.Undo, 2)
	send(play.Undo, 2)
	has(t, s.Enter("kubectl get configmaps"), "mine", "!later")
	send(play.Undo, 3)
	has(t, s.Enter("kubectl get configmaps -o name"), "!mine", "later")
}

func TestAConnectedToolsWriteBringsTheBoardBackToThePresent(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	s := v.OpenPlayground()
	s.Enter("kubectl create configmap first")
	client := clientOf(t, v.Post(kubeconfigURL, "").Text)
	s.Send(play.Rewind, "0")
	s.Await("As it was at")
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "outside"}}
	_, err := client.ConfigMaps("default").Create(t.Context(), configMap, metav1.CreateOptions{})
	must(t, err)
	s.Await("A connected tool has changed the cluster")
	has(t, v.Get("/playground").Text, "!As it was at")
}

func TestTheSelectedStageTabLeadsToThePresentStep(t *testing.T) {
	t.Parallel()
	page := webtest.Visit(t, newLabServer(t)).Get("/lessons/kite-lab/kite-unaided").Text
	has(t, page, `href="/lessons/kite-lab/kite-unaided" aria-current="step"`)
}

func TestThePlaygroundsCommandsWorkAfterResetWhateverTheKubeconfigSaid(t *testing.T) {
	t.Parallel()
	s := webtest.Visit(t, newLabServer(t)).OpenPlayground()
	for _, change := range []string{"set-context --current --namespace=team", "delete-context dev"} {
		s.Enter("kubectl config " + change)
		s.Send(play.Reset, "")
		has(t, s.Enter("kubectl create deployment web --image=nginx"), "deployment.apps/web created")
	}
}

func TestPlayItAgainStartsTheLessonAgain(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	v.OpenStep("kite-lab", "teach-the-kite").Enter("kubectl create configmap mine")
	has(t, v.Post("/finished/kite-lab", "").Text, "There are no kites")
	has(t, v.Get("/lessons/kite-lab/teach-the-kite").Text, "You did this step before")
	has(t, v.Connect("kite-lab", "teach-the-kite").Enter("kubectl get configmaps"), "!mine")
}

func TestResetDoesNotLookLikeRewind(t *testing.T) {
	t.Parallel()
	page := webtest.Visit(t, newLabServer(t)).Get("/playground").Text
	if icon := find(t, page, `id="reset".*?<use href="#i-([\w-]+)"`); icon == "rewind" {
		t.Error("Reset has the icon of rewind, and a phone shows no label")
	}
}

func TestARolloutThatAConnectedToolStartsWhileRewoundFinishes(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	s := v.OpenPlayground()
	s.Enter("kubectl create configmap first")
	kubectl := webtest.Kubectl(t, v.Post(kubeconfigURL, "").Text)
	s.Send(play.Rewind, "0")
	s.Await("As it was at")
	kubectl("create", "deployment", "web", "--image=nginx")
	has(t, kubectl("rollout", "status", "deployment/web", "--timeout=30s"), "successfully rolled out")
}
