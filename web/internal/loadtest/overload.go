package main

import (
	"context"
	"fmt"
	"time"
)

// overloads is keyed by the values of -pest. Each function is a learner who uses as much of the server as one learner
// can. It returns when its page fails or ctx ends.
var overloads = map[string]func(context.Context, *page) error{
	"flood": floodCommands,
	"deaf":  neverRead,
	"hot":   runHotLoop,
}

// runOverload runs the chosen overload in the playground, and connects again whenever the socket ends.
func (d *driver) runOverload(ctx context.Context) {
	b := newBrowser(d.server.site, d.learners)
	for ; ctx.Err() == nil; sleep(ctx, time.Second) {
		conn, err := b.dial(ctx, start{lesson: d.course.Playground})
		if err != nil {
			d.results.addError(fmt.Errorf("the pest: %w", err))
			continue
		}
		// The server is right to disconnect this learner, so that is not an error of the test.
		_ = overloads[d.overload](ctx, &page{conn: conn})
		_ = conn.CloseNow()
	}
}

// keepSending repeats messages as fast as the server reads them.
func keepSending(ctx context.Context, p *page, messages ...message) (err error) {
	for err == nil {
		err = p.post(ctx, messages...)
	}
	return err
}

// floodCommands keeps eight terminals busy with writes, lists and computation.
func floodCommands(ctx context.Context, p *page) error {
	go p.read()
	lines := []string{
		"while :; do kubectl create deployment x --image=nginx --replicas=5; kubectl delete deployment x; done",
		"while :; do kubectl get all -A -o yaml; done",
		"while :; do :; done",
	}
	var messages []message
	for terminal := 1; terminal <= 8; terminal++ {
		messages = append(messages, openTerminal(), typeLine(terminal, lines[terminal%len(lines)]))
	}
	return keepSending(ctx, p, messages...)
}

// neverRead keeps asking for output, and never reads the socket.
func neverRead(ctx context.Context, p *page) error {
	return keepSending(ctx, p, typeLine(1, "kubectl get clusterroles -o yaml"))
}

// hotLoopScript installs an operator that changes an object's status in every reconcile, which causes the next
// reconcile. It then creates twenty objects. The lab's own shell answers the URLs, without using the network.
const hotLoopScript = `kubectl apply -f ` + greetingURL + `crds.yaml -f ` + greetingURL + `operator.yaml
cat > operator.star <<'END'
def reconcile(name):
    it = get("Greeting", name)
    status(it, {"observedGeneration": it.get("status", {}).get("observedGeneration", 0) + 1})
END
kubectl create configmap greeting-operator -n greeting-system --from-file operator.star ` +
	`--dry-run=client -o yaml | kubectl apply -f -
for i in $(seq 20); do curl -s ` + greetingURL + `sample.yaml | sed "s/name: .*/name: n$i/" | kubectl apply -f -; done`

const greetingURL = "https://oplab.example/greeting/"

// runHotLoop runs hotLoopScript at the highest speed.
func runHotLoop(ctx context.Context, p *page) error {
	go p.read()
	if err := p.post(ctx, setSpeed("4"), typeLine(1, hotLoopScript)); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}
