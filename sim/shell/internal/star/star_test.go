package star

import (
	"context"
	"strings"
	"testing"

	"oplab/sim/internal/script"
	"oplab/sim/shell/internal/link"
)

func TestRun(t *testing.T) {
	host := func(_ context.Context, r link.Request) link.Reply {
		if r.Name == "get" {
			return link.Reply{Data: []byte(`{"spec": {"size": 3}}`)}
		}
		return link.Reply{Failure: "the host refused " + r.Name}
	}
	for _, test := range []struct {
		body    string
		status  int
		message string
	}{
		{`pass`, 0, ""},
		{`fail(get("Greeting", name)["spec"]["size"])`, 1, script.File + ":2: 3"},
		{`delete({})`, 1, script.File + ":2: the host refused delete"},
		{`requeue("soon")`, 1, "got string, want int"},
		{`while True: pass`, OverLimit, "more than 1000000 steps"},
	} {
		job := &script.Job{Source: "def reconcile(name):\n  " + test.body + "\n", Name: "hello"}
		got := Run(t.Context(), host, link.Job{Reconcile: job})
		if got.Status != test.status || !strings.Contains(got.Malformed, test.message) {
			t.Errorf("%s ended with %d and %q", test.body, got.Status, got.Malformed)
		}
	}
}
