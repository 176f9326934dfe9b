package gateway

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve runs a cluster for the length of a test, and reads the kubeconfig that it wrote.
func serve(t *testing.T, kubeconfig string) *rest.Config {
	t.Helper()
	ready := make(chan string)
	ended := make(chan error, 1)
	go func() { ended <- Serve(t.Context(), "127.0.0.1:0", kubeconfig, func(url string) { ready <- url }) }()
	select {
	case <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() { must(t, <-ended) })
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	return config
}

func withToken(config *rest.Config, token string) kubernetes.Interface {
	config = rest.CopyConfig(config)
	config.BearerToken = token
	return kubernetes.NewForConfigOrDie(config)
}

func TestOnlyTheClustersOwnTokensAreAccepted(t *testing.T) {
	config := serve(t, filepath.Join(t.TempDir(), "config"))
	ctx := t.Context()
	admin := withToken(config, config.BearerToken)
	list := func(token string) error {
		_, err := withToken(config, token).CoreV1().Pods("default").List(ctx, metav1.ListOptions{})
		return err
	}
	must(t, list(config.BearerToken))

	accounts := admin.CoreV1().ServiceAccounts("default")
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "clerk"}}
	_, err := accounts.Create(ctx, account, metav1.CreateOptions{})
	must(t, err)
	issued, err := accounts.CreateToken(ctx, "clerk", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	must(t, err)
	token := issued.Status.Token
	if err := list(token); !apierrors.IsForbidden(err) {
		t.Errorf("an account with no role got %v", err)
	}
	_, err = admin.RbacV1().RoleBindings("default").Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "clerk"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: "clerk"}},
	}, metav1.CreateOptions{})
	must(t, err)
	must(t, list(token))

	other := serve(t, filepath.Join(t.TempDir(), "config"))
	for name, wrong := range map[string]string{
		"none":              "",
		"made up":           "guess",
		"unsigned":          token[:strings.LastIndex(token, ".")+1],
		"another cluster's": other.BearerToken,
	} {
		if err := list(wrong); !apierrors.IsUnauthorized(err) {
			t.Errorf("token %s: %v", name, err)
		}
	}
	must(t, accounts.Delete(ctx, "clerk", metav1.DeleteOptions{}))
	if err := list(token); !apierrors.IsUnauthorized(err) {
		t.Errorf("a deleted account's token got %v", err)
	}
}

func TestAWatchSeesAPodStartAsTimePasses(t *testing.T) {
	pods := kubernetes.NewForConfigOrDie(serve(t, filepath.Join(t.TempDir(), "config"))).CoreV1().Pods("default")
	watch, err := pods.Watch(t.Context(), metav1.ListOptions{TimeoutSeconds: new(int64(120))})
	must(t, err)
	defer watch.Stop()
	_, err = pods.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "nginx:1.29"}}},
	}, metav1.CreateOptions{})
	must(t, err)
	for event := range watch.ResultChan() {
		if pod, ok := event.Object.(*corev1.Pod); ok && pod.Status.Phase == corev1.PodRunning {
			return
		}
	}
	t.Error("the watch ended before the pod ran")
}

func TestTheKubeconfigIsPrivateAndReplacesOnlyOurOwn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	first := serve(t, path)
	second := serve(t, path)
	if first.BearerToken == second.BearerToken {
		t.Error("the second run left the first one's kubeconfig")
	}
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}

	ours, err := os.ReadFile(path)
	must(t, err)
	merged := strings.Replace(string(ours), "users:\n", "users:\n- name: work\n  user: {token: precious}\n", 1)
	for _, theirs := range []string{"notes", strings.ReplaceAll(string(ours), userName, "work"), merged} {
		must(t, os.WriteFile(path, []byte(theirs), 0o600))
		ctx, stop := context.WithCancel(t.Context())
		err := Serve(ctx, "127.0.0.1:0", path, func(string) { stop() })
		stop()
		if after, _ := os.ReadFile(path); err == nil || string(after) != theirs {
			t.Errorf("got %v, and the file holds %.40q", err, after)
		}
	}
}
