package shell_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"oplab/internal/terminal/console"
	"oplab/sim/shell"
	"oplab/sim/shell/internal/worker"
)

// small limits are reached quickly.
var small = worker.Limits{CPU: 1500 * time.Millisecond, Memory: 256 << 20, Output: 1 << 20}

// background is a line that is still running.
type background struct {
	*bufio.Reader
	cancel context.CancelFunc
	status chan int
}

func start(t *testing.T, tab console.Shell, text string) *background {
	ctx, cancel := context.WithTimeout(t.Context(), 3*lineTimeout)
	out, printed := io.Pipe()
	b := &background{bufio.NewReader(out), cancel, make(chan int, 1)}
	go func() {
		status, _ := tab.Run(ctx, console.Line{Text: text, Stdout: printed, Stderr: printed})
		_ = printed.Close()
		b.status <- status
	}()
	t.Cleanup(func() { _ = out.Close() })
	return b
}

func (b *background) expect(t *testing.T, want string) {
	t.Helper()
	if got, err := b.ReadString('\n'); got != want+"\n" {
		b.cancel()
		rest, _ := io.ReadAll(b)
		t.Fatalf("got %q (%v), want %q", got+string(rest), err, want)
	}
}

func (b *background) interrupt(t *testing.T) {
	t.Helper()
	b.cancel()
	if rest, _ := io.ReadAll(b); len(rest) > 0 || <-b.status != 130 {
		t.Errorf("Ctrl-C did not end the line quietly: %q", rest)
	}
}

// startWatcher returns a learner who has created a Secret and is now watching Secrets.
func startWatcher(t *testing.T, pool *shell.Workers) (console.Environment, *background) {
	env := newEnvironment(t, pool)
	watch := start(t, env.Open(),
		"echo once >> log; kubectl create secret generic first; kubectl get secrets -w -o name")
	watch.expect(t, "secret/first created")
	watch.expect(t, "secret/first")
	return env, watch
}

func expectUndisturbed(t *testing.T, env console.Environment, watch *background) {
	t.Helper()
	got := run(t, env.Open(), "kubectl create secret generic second; cat log")
	if got != "secret/second created\nonce\n" {
		t.Errorf("the other learner got %q", got)
	}
	watch.expect(t, "secret/second")
	watch.interrupt(t)
}

func TestARunawayIsStoppedAndHarmsNoOne(t *testing.T) {
	t.Parallel()
	const memory = "256 MiB of memory"
	limits, cpu := small, "1.5s of CPU"
	if testing.Short() {
		// Most of this test's time goes on reaching the CPU limit.
		limits.CPU, cpu = 500*time.Millisecond, "500ms of CPU"
	}
	template := func(text string) string {
		return practiceChart + "echo '" + text + "' > c/templates/a.yaml; helm template c"
	}
	expectStopped(t, limits, map[string][]string{
		`while :; do :; done`:                     {cpu},
		`f() { f; }; f`:                           {"calls itself without end", memory, cpu},
		`echo {1..999}{1..999}{1..999}`:           {memory, cpu, "brace expansion"},
		`jq -n 'last(range(infinite))'`:           {cpu},
		strings.Repeat("( ", 1<<20):               {"nested too deeply", memory, cpu},
		template(`{{ until 20000000 | toJson }}`): {memory, cpu},
		`kubectl get ns default -o go-template='{{range 99999999999}}{{end}}'`: {cpu},
	})
	if testing.Short() {
		return
	}
	// On a machine that allocates memory slowly, these lines would reach the small CPU limit first.
	moreCPU := small
	moreCPU.CPU = time.Minute
	expectStopped(t, moreCPU, map[string][]string{
		`a=x; while :; do a=$a$a; done`:    {memory},
		`seq 99999999 | tr -d 0`:           {"printed more than 1 MiB"},
		`while :; do sleep 1d & done`:      {"jobs running at once", memory},
		template(`{{ until 2000000000 }}`): {memory},
		`kubectl get ns default -o go-template='{{$a := "x"}}{{range 40}}{{$a = print $a $a}}{{end}}'`: {memory},
	})
}

// expectStopped runs each line, which must end by naming one of its limits.
func expectStopped(t *testing.T, within worker.Limits, lines map[string][]string) {
	eachConfinement(t, 1, within, func(t *testing.T, pool *shell.Workers) {
		other, watch := startWatcher(t, pool)
		tab := newEnvironment(t, pool).Open()
		run(t, tab, "echo kept > note; kubectl create configmap kept; A=kept")
		for line, limits := range lines {
			got, named := run(t, tab, line), false
			for _, limit := range limits {
				named = named || strings.Contains(got, limit)
			}
			if !named {
				t.Errorf("$ %.80s\nended with %q, want one of %q", line, got[max(0, len(got)-300):], limits)
			}
		}
		got := run(t, tab, "cat note; kubectl get configmap kept -o name; echo $A")
		if got != "kept\nconfigmap/kept\nkept\n" {
			t.Errorf("afterwards: %q", got)
		}
		expectUndisturbed(t, other, watch)
	})
}

func TestWhatWouldEndKubectlEndsOnlyTheCommand(t *testing.T) {
	eachConfinement(t, 1, shell.CommandLimits, func(t *testing.T, pool *shell.Workers) {
		tab := newEnvironment(t, pool).Open()
		run(t, tab, "kubectl create deployment stuck --image=oplab.example/missing")
		before := pool.PIDs()[0]
		for line, want := range map[string]string{
			"kubectl get nodes --sort-by=.spec":                         "unsortable type",
			"kubectl auth can-i get pods --as=nobody":                   "no\n[1]\n",
			"kubectl get nodes -o go-template='{{index .items 9}}'":     "index out of range",
			"kubectl get nodes -o jsonpath='{.items[9:1:0]}'":           "[1]\n",
			"timeout 5 kubectl rollout status deployment/stuck":         "[124]\n",
			"kubectl rollout status deployment/stuck --timeout=5s":      "timed out waiting",
			"kubectl wait deployment/stuck --for=jsonpath='{.a[}'=true": "[1]\n",
		} {
			if got := run(t, tab, line); !strings.Contains(got, want) {
				t.Errorf("$ %s\n%s\nwant %q", line, got, want)
			}
		}
		if after := pool.PIDs(); len(after) != 1 || after[0] != before {
			t.Errorf("worker %d was replaced by %v", before, after)
		}
	})
}

func TestAKilledWorkerDisturbsNoOne(t *testing.T) {
	eachConfinement(t, 2, shell.CommandLimits, func(t *testing.T, pool *shell.Workers) {
		env, watch := startWatcher(t, pool)
		busy := start(t, newEnvironment(t, pool).Open(), "for i in 1 2 3; do kubectl create configmap n$i; done")
		busy.expect(t, "configmap/n1 created") // It cannot print the next line until that is read.
		for _, id := range pool.PIDs() {
			process, _ := os.FindProcess(id)
			if err := process.Kill(); err != nil {
				t.Fatal(err)
			}
		}
		busy.expect(t, "configmap/n2 created")
		busy.expect(t, "configmap/n3 created")
		if status := <-busy.status; status != 0 {
			t.Errorf("the loop ended with %d", status)
		}
		expectUndisturbed(t, env, watch)
	})
}

func TestWaitingLinesCannotCloseThePool(t *testing.T) {
	t.Parallel()
	pool := shell.NewWorkersWith(1, small)
	defer pool.Close()
	env, watch := startWatcher(t, pool)
	// Each line keeps less memory than a waiting line may. Together they fill the worker.
	for range 8 {
		large := start(t, newEnvironment(t, pool).Open(),
			`a=x; for i in {1..23}; do a=$a$a; done; kubectl get namespace default -w -o name`)
		large.expect(t, "namespace/default")
		defer large.cancel()
	}
	expectUndisturbed(t, env, watch)
}

func TestALearnerHasEightCommandsInOneWorker(t *testing.T) {
	t.Parallel()
	pool := shell.NewWorkersWith(1, shell.CommandLimits)
	defer pool.Close()
	env := newEnvironment(t, pool)
	var watches []*background
	for range 8 {
		watch := start(t, env.Open(), "kubectl get namespace default -w -o name")
		watch.expect(t, "namespace/default")
		watches = append(watches, watch)
	}
	if got := run(t, env.Open(), "true"); !strings.Contains(got, "8 commands running") {
		t.Errorf("the ninth got %q", got)
	}
	if got := run(t, newEnvironment(t, pool).Open(), "echo mine"); got != "mine\n" {
		t.Errorf("another learner got %q", got)
	}
	for _, watch := range watches {
		watch.interrupt(t)
	}
	got := run(t, env.Open(), strings.Repeat("#", console.MaxScript+1))
	if !strings.Contains(got, "longer than 4 MiB") {
		t.Errorf("a long line got %q", got)
	}
}
