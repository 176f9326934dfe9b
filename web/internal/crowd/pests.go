package main

import (
	"context"
	"fmt"
	"time"

	"oplab/web/internal/desk"
)

// A pest takes all that one learner can, on a page whose socket it may or may not read, until that fails.
var pests = map[string]func(context.Context, *page) error{"flood": flood, "deaf": deaf, "hot": hot}

func (c *crowd) pester(ctx context.Context) {
	for b := newBrowser(c.server.site, c.learners); ctx.Err() == nil; pause(ctx, time.Second) {
		conn, err := b.dial(ctx, place{lesson: c.course.Playground})
		if err != nil {
			c.tally.fail(fmt.Errorf("the pest: %w", err))
			continue
		}
		_ = pests[c.pest](ctx, &page{conn: conn}) // Being thrown out is what it deserves.
		_ = conn.CloseNow()
	}
}

// keepSending sends as fast as the server reads.
func keepSending(ctx context.Context, p *page, messages ...message) (err error) {
	for err == nil {
		err = p.post(ctx, messages...)
	}
	return err
}

// flood keeps eight terminals writing, listing and computing.
func flood(ctx context.Context, p *page) error {
	go p.read()
	lines := []string{
		"while :; do kubectl create deployment x --image=nginx --replicas=5; kubectl delete deployment x; done",
		"while :; do kubectl get all -A -o yaml; done",
		"while :; do :; done",
	}
	var messages []message
	for terminal := 1; terminal <= 8; terminal++ {
		messages = append(messages, message{Desk: &desk.Intent{Do: "open", Terminal: 1}}, typed(terminal, lines[terminal%len(lines)]))
	}
	return keepSending(ctx, p, messages...)
}

// deaf asks for output without end, and reads none.
func deaf(ctx context.Context, p *page) error {
	return keepSending(ctx, p, typed(1, "kubectl get clusterroles -o yaml"))
}

// hot runs an operator whose every pass wakes it again, on twenty objects and at the highest speed.
func hot(ctx context.Context, p *page) error {
	go p.read()
	const files = "https://oplab.example/greeting/"
	err := p.post(ctx, message{Intent: speed("4")}, typed(1, `kubectl apply -f `+files+`crds.yaml -f `+files+`operator.yaml
cat > operator.star <<'END'
def reconcile(name):
    it = get("Greeting", name)
    status(it, {"observedGeneration": it.get("status", {}).get("observedGeneration", 0) + 1})
END
kubectl create configmap greeting-operator -n greeting-system --from-file operator.star --dry-run=client -o yaml | kubectl apply -f -
for i in $(seq 20); do curl -s `+files+`sample.yaml | sed "s/name: .*/name: n$i/" | kubectl apply -f -; done`))
	if err == nil {
		<-ctx.Done()
	}
	return err
}
