package shell_test

import (
	"io"
	"strings"
	"sync"
	"testing"

	"oplab/sim/shell"
)

func TestARunawayScriptHarmsNoOtherCluster(t *testing.T) {
	const site = "https://oplab.example/greeting/"
	// printed runs the lines on a new cluster that has the operator, and returns what the last line printed.
	printed := func(lines ...string) string {
		var out strings.Builder
		terminal := shell.New(newCluster.Fork(), nil)
		install := "kubectl apply -f " + site + "crds.yaml -f " + site + "operator.yaml; sleep 5; " +
			"kubectl apply -f " + site + "sample.yaml"
		for _, line := range append([]string{install}, lines...) {
			out.Reset()
			if _, err := terminal.Run(t.Context(), line, &out, io.Discard); err != nil {
				t.Error(err)
			}
		}
		return out.String()
	}
	var clusters sync.WaitGroup
	// On a machine that allocates memory slowly, a script that fills memory reaches the CPU limit first.
	for body, want := range map[string]string{
		"while True: pass": "more than 1000000 steps",
		`hoard = [str(i) * 50000000 for i in range(100)]`: "stopped: it used more than",
		`hoard = "x" * 1000000000`:                        "stopped: it used more than",
		`while True: get("Greeting", name)`:               "one pass may make 200 calls",
	} {
		clusters.Go(func() {
			log := printed(
				"printf 'def reconcile(name):\\n  %s\\n' '"+body+"' > operator.star",
				"kubectl create configmap greeting-operator -n greeting-system --from-file=operator.star "+
					"--dry-run=client -o yaml | kubectl apply -f -",
				"kubectl logs -n greeting-system deployment/greeting-operator")
			if !strings.Contains(log, want) {
				t.Errorf("%s: want %q in:\n%s", body, want, log)
			}
		})
	}
	clusters.Go(func() {
		got := printed("for i in $(seq 60); do kubectl delete configmap hello; done",
			"kubectl get configmap hello -o name; "+
				"kubectl get pods -n greeting-system -o jsonpath='{..restartCount}'; "+
				"kubectl logs -n greeting-system deployment/greeting-operator | grep -c error")
		if got != "configmap/hello\n00\n" {
			t.Errorf("the sound operator's cluster printed %q", got)
		}
	})
	clusters.Wait()
}
