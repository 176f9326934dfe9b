package engine

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"oplab/internal/lesson/board"
)

func liveBytes() float64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkTenfold does a usual amount of work in the playground, and ten times that. It reports the cost of one unit,
// with the board laid out and the cluster saved at the end.
func BenchmarkTenfold(b *testing.B) {
	applyMany := func(manifest string) func(player, int) {
		return func(r player, n int) {
			const script = `for ((i = 0; i < %d; i++)); do echo "%s"; echo ---; done | kubectl apply -f -`
			r.typeAndWait(fmt.Sprintf(script, n, manifest), time.Minute)
		}
	}
	for _, work := range []struct {
		name  string
		usual int
		do    func(r player, n int)
	}{
		{"configmaps", 200, applyMany(`{apiVersion: v1, kind: ConfigMap, metadata: {name: n$i}}`)},
		{"deployments", 10, applyMany(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: n$i},
			spec: {selector: {matchLabels: {app: n$i}},
			template: {metadata: {labels: {app: n$i}}, spec: {containers: [{name: web, image: nginx}]}}}}`)},
		{"history", 30, func(r player, n int) {
			r.typeAndWait("kubectl create deployment web --image=nginx", time.Minute)
			for range n {
				r.typeAndWait("kubectl delete pods -l app=web --wait=false", 10*time.Second)
			}
		}},
	} {
		for _, n := range []int{work.usual, 10 * work.usual} {
			b.Run(fmt.Sprint(work.name, "-", n), func(b *testing.B) {
				var runs []player
				openPlayground(b)
				before := liveBytes()
				for b.Loop() {
					r := openPlayground(b)
					from := r.step.cluster.revision()
					work.do(r, n)
					board.Build(r.Screen())
					if _, err := r.Save().MarshalJSON(); err != nil || r.view().Revision < from+int64(n) {
						b.Fatalf("it made %d writes: %v", r.view().Revision-from, err)
					}
					runs = append(runs, r)
				}
				units := float64(len(runs) * n)
				b.ReportMetric(b.Elapsed().Seconds()*1000/units, "ms/unit")
				b.ReportMetric((liveBytes()-before)/1000/units, "kB/unit")
				runtime.KeepAlive(runs)
			})
		}
	}
}
