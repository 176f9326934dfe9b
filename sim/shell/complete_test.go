package shell_test

import (
	"strings"
	"testing"

	"oplab/internal/terminal/console"
)

func TestTabCompletes(t *testing.T) {
	tab := newEnvironment(t, workers).Open()
	run(t, tab, `mkdir maps; touch 'my file.yaml' maps/a.yaml
		kubectl create deployment web --image=nginx; kubectl create configmap inside -n kube-public
		kubectl apply -f https://oplab.example/argo-cd/application-crd.yaml
		helm repo add oplab https://oplab.example/charts; helm install site oplab/hello`)
	checkCompletions(t, tab, map[string]string{
		"kubec":                             "kubectl ",
		"k desc":                            "k describe ",
		"ls | gre":                          "ls | grep ",
		"kubectl get --all-n":               "kubectl get --all-namespaces ",
		"kubectl get applications.a":        "kubectl get applications.argoproj.io ",
		"kubectl get deploy w":              "kubectl get deploy web ",
		"kubectl logs deploy/w":             "kubectl logs deploy/web ",
		"kubectl get pods -n kube-sy":       "kubectl get pods -n kube-system ",
		"kubectl -n kube-public get cm ins": "kubectl -n kube-public get cm inside ",
		"kubectl rollout stat":              "kubectl rollout status ",
		"kubectl cordon dev-c":              "kubectl cordon dev-control-plane ",
		"kubectl apply -f ma":               "kubectl apply -f maps/",
		"cat maps/":                         "cat maps/a.yaml ",
		"cat my":                            `cat my\ file.yaml `,
		"helm unin":                         "helm uninstall ",
		"helm status s":                     "helm status site ",
		"helm install --create-n":           "helm install --create-namespace ",
		"kubectl get pods nothing":          "",
	})
}

// checkCompletions checks what Tab makes of each typed text. Several completions are joined with "|".
func checkCompletions(t *testing.T, tab console.Shell, cases map[string]string) {
	for typed, want := range cases {
		found := tab.Complete(t.Context(), typed)
		var got []string
		for _, word := range found.Words {
			got = append(got, typed[:found.Start]+word)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}
