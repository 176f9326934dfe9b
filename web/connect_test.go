package web

import (
	"bytes"
	"context"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

const kubeconfigURL = "/cluster/" + play.PlaygroundID + "/kubeconfig"

func clientOf(t *testing.T, kubeconfig string) *corev1client.CoreV1Client {
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
	must(t, err)
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	config.Transport = transport
	return corev1client.NewForConfigOrDie(config)
}

// realKubectl returns a function that runs the machine's kubectl with a kubeconfig, and gives its output.
func realKubectl(t *testing.T, kubeconfig string) func(args ...string) string {
	path, err := exec.LookPath("kubectl")
	if err != nil {
		missing(t, "kubectl is not on PATH")
	}
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "config"), []byte(kubeconfig), 0o600))
	return func(args ...string) string {
		command := exec.CommandContext(t.Context(), path, args...)
		command.Env = []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "config")}
		output, _ := command.CombinedOutput()
		return string(output)
	}
}

func TestTheRealKubectlDeletesAPodAndTheBoardHeals(t *testing.T) {
	b, axe := openPlayground(t), readAxe(t)
	b.run("kubectl create deployment web --image=nginx")
	b.counts(".pod.running", 1)
	pod := evaluate[string](b, `document.querySelector(".pod b").title`)

	b.click("#show-outlet")
	kubeconfig := evaluate[string](b, `fetch(document.getElementById("connect").form.action, {method: "POST"}).then(r => r.text())`)
	kubectl := realKubectl(t, kubeconfig)
	b.sees("#connected", "It is active")
	b.click("#share")
	b.counts("#shared", 1)
	b.audit(axe, "outlet")

	has(t, kubectl("delete", "pod", pod), "deleted")
	b.until(`[...document.querySelectorAll(".pod.running b")].some(b => b.title !== %q)`, pod)
	b.sees(".dial .count", "2")
	has(t, kubectl("explain", "pod.spec.nodeName"), "FIELD: nodeName")

	b.click("#revoke")
	b.counts("#connected", 0)
	has(t, kubectl("get", "pods"), "logged in", "!web-")
}

func TestAKubeconfigReachesOneClusterUntilItEnds(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged) // slog's default handler writes here too.
	defer log.SetOutput(os.Stderr)
	site := listen(t, newLabServer(t))
	ada, ben, ctx := newVisitor(t, site), newVisitor(t, site), t.Context()
	if status := ada.post(kubeconfigURL, "").StatusCode; status != http.StatusGone {
		t.Errorf("with no lab open, the status is %d", status)
	}
	page, other := ada.inPlayground(), ben.inPlayground()
	first := ada.post(kubeconfigURL, "").body
	client := clientOf(t, first)
	_, err := client.ConfigMaps("default").Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "from-outside"}}, metav1.CreateOptions{})
	must(t, err)
	page.await("create configmaps")
	has(t, other.enter("kubectl get configmaps"), "!from-outside")
	if status := ada.get(apiRoot + "/api/v1/configmaps").StatusCode; status != http.StatusUnauthorized {
		t.Errorf("with a cookie and no secret, the status is %d", status)
	}

	ends := func(client *corev1client.CoreV1Client, by func()) {
		t.Helper()
		watch, err := client.Secrets("default").Watch(ctx, metav1.ListOptions{})
		must(t, err)
		defer watch.Stop()
		patience, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		by()
		for open := true; open; {
			select {
			case _, open = <-watch.ResultChan():
			case <-patience.Done():
				t.Fatal("the watch goes on")
			}
		}
	}
	ends(client, func() { page.send(play.Reset, "") })
	if _, err := client.ConfigMaps("default").Get(ctx, "from-outside", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("after a reset, it does not reach the new cluster: %v", err)
	}
	var second string
	ends(client, func() { second = ada.post(kubeconfigURL, "").body })
	ends(clientOf(t, second), func() { page.send(live.Revoke, "") })
	for _, kubeconfig := range []string{first, second} {
		if _, err := clientOf(t, kubeconfig).Pods("").List(ctx, metav1.ListOptions{}); !apierrors.IsUnauthorized(err) {
			t.Errorf("an old kubeconfig gets %v", err)
		}
		has(t, logged.String(), "!"+secretIn(kubeconfig))
	}
}

func secretIn(kubeconfig string) string {
	return regexp.MustCompile(`(?:token|password): (\w+)`).FindStringSubmatch(kubeconfig)[1]
}

func TestASharedLinkOpensACopyAndNothingOfItsMaker(t *testing.T) {
	site := listen(t, newLabServer(t))
	ada, ben := newVisitor(t, site), newVisitor(t, site)
	page := ada.inPlayground()
	secret := secretIn(ada.post(kubeconfigURL, "").body)
	page.enter("echo mine > notes.txt; echo " + secret + " > config; kubectl create configmap shared --from-literal=typed=privately")
	token := strings.TrimSpace(page.enter("kubectl create token default"))
	page.send(views.Share, "")
	link := regexp.MustCompile(sharedRoot + `\w+`).FindString(page.await(sharedRoot))
	page.enter("kubectl create configmap later")

	has(t, ben.get(link).body, "Open a copy", "!It replaces")
	has(t, ben.post(link, "").body, "A cluster of your own")
	copied := ben.connectTo(play.PlaygroundID, "play")
	has(t, copied.enter("cat notes.txt config; kubectl get configmaps"), "mine", "shared", "!later", "!"+secret)
	has(t, copied.enter("kubectl get pods --token="+strings.Fields(token)[0]), "!forbidden", "!No resources")
	copied.send(play.Inspect, "object/configmaps/default/shared")
	has(t, copied.await("Why does it exist?"), "whoever shared", "!from-literal")
	copied.enter("kubectl delete configmap shared")
	has(t, page.enter("kubectl get configmaps"), "shared")
	has(t, ben.get(link).body, "It replaces")

	ada.post("/progress/erase", "")
	if status := ben.get(link).StatusCode; status != http.StatusNotFound {
		t.Errorf("after its maker has erased everything, the link's status is %d", status)
	}
}

func TestDownloadedManifestsMakeTheSameClusterAgain(t *testing.T) {
	v := newVisitor(t, listen(t, newLabServer(t)))
	page := v.inPlayground()
	page.enter("kubectl apply -f snack-crd.yaml && kubectl apply -f snack.yaml && kubectl create namespace shop && " +
		"kubectl create deployment web --image=nginx -n shop && kubectl expose deployment web --port=80 -n shop && " +
		"kubectl create job once --image=busybox && kubectl run lone --image=oplab.example/crash && kubectl create secret generic key --from-literal=password=hunter2 && " +
		"kubectl apply -f https://github.com/cert-manager/cert-manager/releases/download/v1.21.1/cert-manager.crds.yaml")
	manifests := v.get("/cluster/" + play.PlaygroundID + "/manifests.yaml").body
	has(t, manifests, "kubectl create secret generic key", "oplab.example/crash exists only in the lab", "-f https://github.com/", "!name: issuers",
		"!hunter2", "!kind: ReplicaSet", "!uid:", "!\nstatus:", "!clusterIP", "!kube-root-ca.crt\n  namespace", "!kind: Node")

	page.send(play.Reset, "")
	page.await("Nothing of yours is stored")
	v.request(http.MethodPut, "/desk/"+play.PlaygroundID+"/file?path=manifests.yaml", manifests)
	page.enter("kubectl apply --server-side -f manifests.yaml")
	has(t, page.enter("kubectl apply --server-side -f manifests.yaml"), "snack.", "deployment.apps/web", "service/web", "job.batch/once", "pod/lone", "!rror", "!invalid")
}
