package web

import (
	"testing"

	"github.com/coder/websocket/wsjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/lesson/play"
)

func TestAnActionThatIsSentTwiceFromOneStateIsDoneOnce(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	s := v.on("kite-lab", "teach-the-kite")
	s.enter("kubectl create configmap mine")
	send := func(do string, seen int) {
		must(t, wsjson.Write(t.Context(), s.Conn, play.Intent{Do: do, Step: s.step, Seen: seen}))
	}
	send(play.Reset, 1)
	s.await("undo-bar")
	s.enter("kubectl create configmap later")
	send(play.Undo, 2)
	send(play.Undo, 2)
	has(t, s.enter("kubectl get configmaps"), "mine", "!later")
	send(play.Undo, 3)
	has(t, s.enter("kubectl get configmaps -o name"), "!mine", "later")
}

func TestAConnectedToolsWriteBringsTheBoardBackToThePresent(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	s := v.inPlayground()
	s.enter("kubectl create configmap first")
	client := clientOf(t, v.post(kubeconfigURL, "").body)
	s.send(play.Rewind, "0")
	s.await("As it was at")
	_, err := client.ConfigMaps("default").Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "outside"}}, metav1.CreateOptions{})
	must(t, err)
	s.await("A connected tool has changed the cluster")
	has(t, v.get("/playground").body, "!As it was at")
}

func TestTheSelectedStageTabLeadsToThePresentStep(t *testing.T) {
	page := newVisitor(t, listen(t, newLabServer(t))).get("/lessons/kite-lab/kite-unaided").body
	has(t, page, `href="/lessons/kite-lab/kite-unaided" aria-current="step"`)
}

func TestThePlaygroundsCommandsWorkAfterResetWhateverTheKubeconfigSaid(t *testing.T) {
	s := newVisitor(t, listen(t, newLabServer(t))).inPlayground()
	for _, change := range []string{"set-context --current --namespace=team", "delete-context dev"} {
		s.enter("kubectl config " + change)
		s.send(play.Reset, "")
		has(t, s.enter("kubectl create deployment web --image=nginx"), "deployment.apps/web created")
	}
}

func TestPlayItAgainStartsTheLessonAgain(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	v.on("kite-lab", "teach-the-kite").enter("kubectl create configmap mine")
	has(t, v.post("/finished/kite-lab", "").body, "There are no kites")
	has(t, v.get("/lessons/kite-lab/teach-the-kite").body, "You did this step before")
	has(t, v.connectTo("kite-lab", "teach-the-kite").enter("kubectl get configmaps"), "!mine")
}
