package shell_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/sim"
	"oplab/sim/shell/internal/host"
	"oplab/sim/shell/internal/link"
)

// A compromised worker can send any request. Package gob decodes its messages, so this project's code starts at Answer.
func FuzzWorkersRequests(f *testing.F) {
	const maps = "/api/v1/namespaces/default/configmaps"
	for op := range link.Call + 2 {
		f.Add(uint8(op), "", "/home/../a", "b/c", "", "text", int64(op))
	}
	send := uint8(link.Send)
	f.Add(send, http.MethodPost, maps+"?dryRun=All", "",
		"application/yaml", "{kind: ConfigMap, apiVersion: v1, metadata: {name: a}}", int64(0))
	f.Add(send, http.MethodGet, maps+"?watch=1&labelSelector=a+in+(b)&resourceVersion=1", "", "", "", int64(1))
	f.Add(send, http.MethodGet, "/api/v1/nodes?limit=1&fieldSelector=metadata.name!=a", "", "", "", int64(1))
	f.Add(send, http.MethodPatch, "/api/v1/nodes/dev-worker/status", "kubectl",
		"application/json-patch+json", `[{"op":"remove","path":"/status"}]`, int64(0))
	start := sim.New(sim.Options{Seed: 1}).Snapshot()
	f.Fuzz(func(t *testing.T, op uint8, method, name, to, contentType, data string, number int64) {
		cluster := start.Fork()
		line := &host.Line{
			Line:  console.Line{Stdout: io.Discard, Stderr: io.Discard},
			World: host.NewInstant(cluster, shellhook.Hooks{}),
			Files: memfs.New(),
		}
		defer line.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		request := link.Request{
			Op: link.Op(op), Method: method, Name: name, To: to,
			Header: http.Header{"Content-Type": {contentType}}, Data: []byte(data),
			Flag: number%2 == 0, Stream: int(number), Seen: number, Until: cluster.Now().Add(time.Duration(number)),
		}
		line.Answer(ctx, request)
		request.Op = link.Next
		line.Answer(ctx, request)
		reply := line.Answer(t.Context(), link.Request{Op: link.Send, Method: http.MethodGet, Name: "/version"})
		if reply.Status != http.StatusOK {
			t.Errorf("afterwards, the cluster answers %d %s", reply.Status, reply.Failure)
		}
	})
}
