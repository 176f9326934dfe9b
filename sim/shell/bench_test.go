package shell_test

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"

	"oplab/sim"
	"oplab/sim/shell"
)

const benchManifest = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "oplab-bench"}, ` +
	`"data": {"value": "VALUE"}}`

// BenchmarkKubectl times a command from the typed line to its exit status. With REAL_KUBECONFIG set,
// it also times the kubectl on PATH on that cluster, where it makes and deletes one ConfigMap.
func BenchmarkKubectl(b *testing.B) {
	pool := shell.NewWorkers(shell.WorkerOptions{})
	defer pool.Close()
	tab := newEnvironment(b, pool).Open()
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
		iteration := 0
		for _, c := range []struct{ name, args, want string }{
			{"get", "get configmaps", "oplab-bench"},
			{"apply", "apply -f -", "configured"},
		} {
			b.Run(c.name+"/"+where, func(b *testing.B) {
				for b.Loop() {
					iteration++
					manifest := strings.Replace(benchManifest, "VALUE", strings.Repeat("x", 1+iteration%2), 1)
					if got := kubectl(c.args, manifest); !strings.Contains(got, c.want) {
						b.Fatal(got)
					}
				}
			})
		}
		kubectl("delete configmap oplab-bench", "")
	}
}

// BenchmarkHelmInstall installs cert-manager, up to the end of its hook.
// It runs Helm in this process, so that all the CPU time is counted.
func BenchmarkHelmInstall(b *testing.B) {
	install := func() *sim.Cluster {
		cluster := newCluster.Fork()
		const line = "helm install cert-manager cert-manager --repo https://charts.jetstack.io " +
			"-n cert-manager --create-namespace --set crds.enabled=true"
		if status, err := shell.New(cluster, nil).Run(b.Context(), line, io.Discard, os.Stderr); status != 0 {
			b.Fatal(status, err)
		}
		return cluster
	}
	read := func() (cpu float64, heap uint64) {
		runtime.GC()
		runtime.GC()
		samples := []metrics.Sample{
			{Name: "/cpu/classes/total:cpu-seconds"},
			{Name: "/cpu/classes/idle:cpu-seconds"},
			{Name: "/gc/heap/live:bytes"},
		}
		metrics.Read(samples)
		return samples[0].Value.Float64() - samples[1].Value.Float64(), samples[2].Value.Uint64()
	}
	clusters := []*sim.Cluster{install()}
	cpuBefore, heapBefore := read()
	for b.Loop() {
		clusters = append(clusters, install())
	}
	cpu, heap := read()
	b.ReportMetric((cpu-cpuBefore)*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(float64(heap-heapBefore)/1e6/float64(b.N), "MB/cluster")
	runtime.KeepAlive(clusters)
}
