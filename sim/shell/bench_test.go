package shell_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"oplab/sim/shell"
)

const benchManifest = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "oplab-bench"}, "data": {"turn": "TURN"}}`

// BenchmarkKubectl times a command from the typed line to its exit status. With REAL_KUBECONFIG set,
// it also times the kubectl on PATH on that cluster, where it makes and deletes one ConfigMap.
func BenchmarkKubectl(b *testing.B) {
	pool := shell.NewWorkers(shell.WorkerOptions{})
	defer pool.Close()
	tab := newDesk(b, pool).Open()
	runners := map[string]func(args, input string) string{
		"worker": func(args, input string) string { return run(b, tab, "kubectl "+args+" <<< '"+input+"'") },
	}
	if config := os.Getenv("REAL_KUBECONFIG"); config != "" {
		runners["real"] = func(args, input string) string {
			cmd := exec.CommandContext(b.Context(), "kubectl", append(strings.Fields(args), "--kubeconfig", config)...)
			cmd.Stdin = strings.NewReader(input)
			out, _ := cmd.CombinedOutput()
			return string(out)
		}
	}
	for where, kubectl := range runners {
		kubectl("apply -f -", benchManifest)
		turn := 0
		for _, c := range []struct{ name, args, want string }{{"get", "get configmaps", "oplab-bench"}, {"apply", "apply -f -", "configured"}} {
			b.Run(c.name+"/"+where, func(b *testing.B) {
				for b.Loop() {
					turn++
					if got := kubectl(c.args, strings.Replace(benchManifest, "TURN", strings.Repeat("x", 1+turn%2), 1)); !strings.Contains(got, c.want) {
						b.Fatal(got)
					}
				}
			})
		}
		kubectl("delete configmap oplab-bench", "")
	}
}
