package web

import (
	"net/http"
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
	"oplab/web/internal/controls"
	"oplab/web/internal/kubeconfig"
	"oplab/web/internal/secrets"
	"oplab/web/internal/webtest"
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

func TestAKubeconfigReachesOneClusterUntilItEnds(t *testing.T) {
	logged := captureLog(t)
	site := webtest.Listen(t, newLabServer(t))
	ctx := t.Context()
	ada, ben := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	if status := ada.Post(kubeconfigURL, "").StatusCode; status != http.StatusGone {
		t.Errorf("with no lab open, the status is %d", status)
	}
	page, other := ada.OpenPlayground(), ben.OpenPlayground()
	first := ada.Post(kubeconfigURL, "").Text
	client := clientOf(t, first)
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "from-outside"}}
	_, err := client.ConfigMaps("default").Create(ctx, configMap, metav1.CreateOptions{})
	must(t, err)
	page.Await("create configmaps")
	has(t, other.Enter("kubectl get configmaps"), "!from-outside")
	if status := ada.Get(kubeconfig.APIRoot + "/api/v1/configmaps").StatusCode; status != http.StatusUnauthorized {
		t.Errorf("with a cookie and no secret, the status is %d", status)
	}

	endsWatch := func(client *corev1client.CoreV1Client, action func()) {
		t.Helper()
		watch, err := client.Secrets("default").Watch(ctx, metav1.ListOptions{})
		must(t, err)
		defer watch.Stop()
		timeout := time.After(webtest.Timeout)
		action()
		for open := true; open; {
			select {
			case _, open = <-watch.ResultChan():
			case <-timeout:
				t.Fatal("the watch goes on")
			}
		}
	}
	endsWatch(client, func() { page.Send(play.Reset, "") })
	_, err = client.ConfigMaps("default").Get(ctx, "from-outside", metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		t.Errorf("after a reset, it does not reach the new cluster: %v", err)
	}
	var second string
	endsWatch(client, func() { second = ada.Post(kubeconfigURL, "").Text })
	endsWatch(clientOf(t, second), func() { page.Send(controls.Revoke, "") })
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
	t.Parallel()
	site := webtest.Listen(t, newLabServer(t))
	ada, ben := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	page := ada.OpenPlayground()
	secret := secretIn(ada.Post(kubeconfigURL, "").Text)
	page.Enter("echo mine > notes.txt; echo " + secret + " > config; " +
		"kubectl create configmap shared --from-literal=typed=privately")
	token := strings.TrimSpace(page.Enter("kubectl create token default"))
	link := page.Share()
	page.Enter("kubectl create configmap later")

	has(t, ben.Get(link).Text, "Open a copy", "!It replaces")
	has(t, ben.Post(link, "").Text, "A cluster of your own")
	copied := ben.Connect(play.PlaygroundID, "play")
	has(t, copied.Enter("cat notes.txt config; kubectl get configmaps"), "mine", "shared", "!later", "!"+secret)
	has(t, copied.Enter("kubectl get pods --token="+strings.Fields(token)[0]), "!forbidden", "!No resources")
	copied.Send(play.Inspect, "object/configmaps/default/shared")
	has(t, copied.Await("Why does it exist?"), "whoever shared", "!from-literal")
	copied.Enter("kubectl delete configmap shared")
	has(t, page.Enter("kubectl get configmaps"), "shared")
	has(t, ben.Get(link).Text, "It replaces")

	ada.Post("/progress/erase", "")
	if status := ben.Get(link).StatusCode; status != http.StatusNotFound {
		t.Errorf("after its maker has erased everything, the link's status is %d", status)
	}
}

func TestDownloadedManifestsMakeTheSameClusterAgain(t *testing.T) {
	t.Parallel()
	v := webtest.Visit(t, newLabServer(t))
	page := v.OpenPlayground()
	const certManager = "https://github.com/cert-manager/cert-manager/releases/download/v1.21.1/cert-manager.crds.yaml"
	page.Enter(strings.Join([]string{
		"kubectl apply -f snack-crd.yaml",
		"kubectl apply -f snack.yaml",
		"kubectl create namespace shop",
		"kubectl create deployment web --image=nginx -n shop",
		"kubectl expose deployment web --port=80 -n shop",
		"kubectl create job once --image=busybox",
		"kubectl run lone --image=oplab.example/crash",
		"kubectl create secret generic key --from-literal=password=hunter2",
		"kubectl apply -f " + certManager,
	}, " && "))
	manifests := v.Get("/cluster/" + play.PlaygroundID + "/manifests.yaml").Text
	has(t, manifests, "kubectl create secret generic key", "oplab.example/crash exists only in the lab")
	has(t, manifests, "-f https://github.com/", "!name: issuers", "!hunter2", "!kind: ReplicaSet", "!kind: Node")
	has(t, manifests, "!uid:", "!\nstatus:", "!clusterIP", "!kube-root-ca.crt\n  namespace")

	page.Send(play.Reset, "")
	page.Await("Nothing of yours is stored")
	v.Request(http.MethodPut, "/workspace/"+play.PlaygroundID+"/file?path=manifests.yaml", manifests)
	page.Enter("kubectl apply --server-side -f manifests.yaml")
	output := page.Enter("kubectl apply --server-side -f manifests.yaml")
	has(t, output, "snack.", "deployment.apps/web", "service/web", "job.batch/once", "pod/lone", "!rror", "!invalid")
}

func TestAnotherLearnersTokenDoesNotOpenAConnectedCluster(t *testing.T) {
	t.Parallel()
	site := webtest.Listen(t, newLabServer(t))
	ada, ben := webtest.NewVisitor(t, site), webtest.NewVisitor(t, site)
	page := ada.OpenPlayground()
	address := kubeconfig.APIRoot + "/" + secrets.Digest(secretIn(ada.Post(kubeconfigURL, "").Text))
	for owner, want := range map[webtest.Socket]int{
		page:                 http.StatusOK,
		ben.OpenPlayground(): http.StatusUnauthorized,
	} {
		token := strings.Fields(owner.Enter("kubectl create token default"))[0]
		if got := ben.Get(address+"/version", "Authorization", "Bearer "+token); got.StatusCode != want {
			t.Errorf("got %s, want %d", got.Status, want)
		}
	}

	page.Enter("echo " + address + " > address; echo plain > other")
	ben.Post(page.Share(), "replace=yes")
	has(t, ben.OpenPlayground().Enter("ls"), "other", "!address")
}
