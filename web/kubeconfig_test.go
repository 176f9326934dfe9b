package web

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/apitls"
	"oplab/web/internal/kubeconfig"
	"oplab/web/internal/webtest"
)

// listenAsTheCommandDoes serves plain HTTP, and TLS for kubeconfigs on the same port.
func listenAsTheCommandDoes(t *testing.T, handler http.Handler) string {
	site := httptest.NewUnstartedServer(handler)
	site.Listener = apitls.Enable(site.Config, site.Listener)
	site.Start()
	t.Cleanup(site.Close)
	return site.URL
}

func TestAKubeconfigNeverMistakesAnotherUserForTheAdministrator(t *testing.T) {
	t.Parallel()
	const account = "system:serviceaccount:default:default"
	site := listenAsTheCommandDoes(t, newLabServer(t))
	for _, test := range []struct {
		name    string
		headers []string
		// withToken is what kubectl prints with --token. asUser is what it prints for another user who has a token.
		server, withToken, asUser string
	}{
		{name: "directly", server: "https://", withToken: account, asUser: account},
		{
			name: "through a proxy with plain HTTP", headers: []string{"X-Forwarded-For", "192.0.2.1"},
			server: "http://", withToken: "more than one authentication method", asUser: "logged in",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			ada := webtest.NewVisitor(t, site)
			ada.OpenPlayground().Enter("kubectl run web --image=nginx")
			kubeconfig := ada.Request(http.MethodPost, kubeconfigURL, "", test.headers...).Text
			kubectl := webtest.Kubectl(t, kubeconfig)
			has(t, kubectl("auth", "whoami"), "kubernetes-admin", "!"+secretIn(kubeconfig))
			has(t, kubectl("auth", "whoami", "--as", account), account)
			has(t, kubectl("cluster-info"), test.server, "!"+secretIn(kubeconfig))
			has(t, kubectl("exec", "web", "--", "ls"), "pods/exec is not simulated")

			token := strings.TrimSpace(kubectl("create", "token", "default"))
			has(t, kubectl("auth", "whoami", "--token", token), test.withToken, "!kubernetes-admin")
			has(t, kubectl("get", "pods", "--token", token), "!web")
			has(t, kubectl("get", "pods", "--token", "wrong"), "!web")
			kubectl("config", "set-credentials", "other", "--token", token)
			has(t, kubectl("auth", "whoami", "--user", "other"), test.asUser, "!kubernetes-admin")
		})
	}
}

func TestTheAddressInAKubeconfigGivesNoAccess(t *testing.T) {
	t.Parallel()
	ada := webtest.Visit(t, newLabServer(t))
	ada.OpenPlayground()
	path := regexp.MustCompile(kubeconfig.APIRoot + `/\w+`).FindString(ada.Post(kubeconfigURL, "").Text)
	for _, headers := range [][]string{nil, {"Connection", "Authorization"}, {"Impersonate-User", "oplab-admin"}} {
		if status := ada.Get(path+"/api/v1/pods", headers...).StatusCode; status != http.StatusUnauthorized {
			t.Errorf("with the headers %q, the status is %d", headers, status)
		}
	}
}

func TestADoubleClickOnConnectGivesTheSameWorkingKubeconfig(t *testing.T) {
	t.Parallel()
	ada := webtest.Visit(t, newLabServer(t))
	ada.OpenPlayground()
	first, second := ada.Post(kubeconfigURL, "").Text, ada.Post(kubeconfigURL, "").Text
	if first != second {
		t.Errorf("the two files differ:\n%s\n%s", first, second)
	}
	_, err := clientOf(t, first).Pods("").List(t.Context(), metav1.ListOptions{})
	must(t, err)
}

func TestAConnectedToolsRequestCountsAgainstItsLearnersMemory(t *testing.T) {
	t.Parallel()
	ada := webtest.Visit(t, serverWith(t, Options{MaxMemory: 64 << 20}))
	ada.OpenPlayground()
	configMaps := clientOf(t, ada.Post(kubeconfigURL, "").Text).ConfigMaps("default")

	create := func(size int) error {
		data := map[string]string{"text": strings.Repeat("x", size)}
		configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "sized"}, Data: data}
		_, err := configMaps.Create(t.Context(), configMap, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	if err := create(5 << 19); !apierrors.IsTooManyRequests(err) || !strings.Contains(err.Error(), "memory") {
		t.Errorf("a large request gets %v", err)
	}
	must(t, create(100))
}
