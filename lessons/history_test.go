package lessons

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/shellhook"
	"oplab/sim/shell"
)

func openPlayground(t testing.TB) *run {
	c, err := course()
	if err != nil {
		t.Fatal(err)
	}
	r, err := c.outline.Playground.Begin(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r.(*run)
}

// typeAndWait runs a line that may fail, as a terminal does, and then lets so much time pass as a page would.
func typeAndWait(t testing.TB, r *run, line string, wait time.Duration) {
	hooks := shellhook.Hooks{Wait: func(until time.Time) error {
		r.RecordWrites(line)
		if at, busy := r.due(); busy && at.Before(until) {
			until = at
		}
		pass(r, until)
		return nil
	}}
	if _, err := shell.New(r.cluster, nil).RunWith(t.Context(), hooks, line, io.Discard, io.Discard); err != nil {
		t.Fatal(err)
	}
	r.RecordWrites(line)
	pass(r, r.cluster.Now().Add(wait))
}

func pass(r *run, until time.Time) {
	for at, busy := r.due(); busy && !at.After(until); at, busy = r.due() {
		r.work(until, tickTurns)
	}
	r.cluster.Step(until)
}

func contents(view observe.View) string {
	var all strings.Builder
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			all.Write(o.JSON)
		}
	}
	outside, _ := json.Marshal(view.Outside)
	return all.String() + string(outside)
}

func randomLine(chance *rand.Rand) string {
	const site = "https://oplab.example/"
	operator := []string{"database", "flight", "greeting"}[chance.IntN(3)]
	lines := []string{
		"kubectl apply -f " + site + operator + "/crds.yaml -f " + site + operator + "/operator.yaml",
		"kubectl apply -f " + site + operator + "/sample.yaml",
		"kubectl delete --wait=false -f " + site + operator + "/sample.yaml",
		"kubectl delete --wait=false -f " + site + operator + "/crds.yaml",
		"kubectl create deployment web --image=nginx --replicas=2",
		fmt.Sprintf(`kubectl patch deployment web -p '{"spec":{"replicas":%d}}'`, chance.IntN(4)),
		"kubectl set image deployment/web nginx=oplab.example/crash",
		"kubectl delete pods --all -A --wait=false",
	}
	return lines[min(chance.IntN(len(lines)), chance.IntN(len(lines)+3))]
}

func (r *run) mustDo(t testing.TB, do, item string) {
	t.Helper()
	if err := r.Do(play.Intent{Do: do, Step: r.step().ID.Value, Item: item}); err != nil {
		t.Fatal(err)
	}
}

func TestAnyMomentHasWhatWasThereAndTheSameFuture(t *testing.T) {
	for seed := range uint64(4) {
		chance, r := rand.New(rand.NewPCG(seed, 0)), openPlayground(t)
		// What the cluster held at each of its revisions, as a watcher of the live one found it.
		type command struct {
			line string
			at   time.Time
			// request is the last write before it.
			request int
		}
		var commands []command
		there := map[int64]string{}
		witness := func() {
			view := r.view()
			there[view.Revision] = contents(view)
		}
		for range 9 {
			next := command{randomLine(chance), r.cluster.Now(), r.marks().request}
			commands = append(commands, next)
			witness()
			typeAndWait(t, r, next.line, 0)
			pass(r, r.cluster.Now().Add(time.Duration(chance.IntN(8))*time.Second))
		}
		witness()
		end, future, whole := r.cluster.Now(), contents(r.view()), r.history
		stops := len(r.Screen().Timeline.Stops) - 1
		if stops < len(commands)/2 {
			t.Fatalf("seed %d: there are only %d stops", seed, stops)
		}
		live, witnessed := r.cluster, 0
		for stop := range stops {
			r.cluster, r.history = live, whole
			r.mustDo(t, play.Rewind, strconv.Itoa(stop))
			shown, request := r.Screen().Cluster, r.history.past.request
			if was, seen := there[shown.Revision]; seen {
				if witnessed++; was != contents(shown) {
					t.Errorf("seed %d: stop %d does not show what was there at revision %d", seed, stop, shown.Revision)
				}
			}
			if _, busy := r.Next(); busy || r.Tick() || contents(r.view()) != future {
				t.Fatalf("seed %d: the cluster went on while stop %d was on show", seed, stop)
			}
			r.mustDo(t, play.Branch, "")
			for _, c := range commands {
				// A line that wrote nothing at this moment can be run again with no harm.
				if c.request >= request && !c.at.Before(shown.Now) {
					pass(r, c.at)
					typeAndWait(t, r, c.line, 0)
				}
			}
			if pass(r, end); contents(r.view()) != future {
				t.Errorf("seed %d: going on from stop %d of %d gives another future, after %v", seed, stop, stops, commands)
			}
		}
		if witnessed < 3 {
			t.Errorf("seed %d: only %d stops were compared with the live cluster", seed, witnessed)
		}
	}
}

func TestGoingOnFromBeforeUndoesDeletingACRD(t *testing.T) {
	r := openPlayground(t)
	typeAndWait(t, r, "kubectl apply -f https://oplab.example/database/crds.yaml -f https://oplab.example/database/operator.yaml", time.Second)
	typeAndWait(t, r, "kubectl apply -f https://oplab.example/database/sample.yaml", time.Minute)
	before := contents(r.view())
	typeAndWait(t, r, "kubectl delete crd databases.example.com --wait=false", time.Minute)
	for i, stop := range r.Screen().Timeline.Stops {
		if stop.Entry != nil && strings.HasPrefix(stop.Entry.Text, "kubectl delete crd") {
			r.mustDo(t, play.Rewind, strconv.Itoa(i-1))
		}
	}
	if err := r.Do(play.Intent{Do: play.DeletePod, Step: "play", Item: "default/any"}); err == nil || !strings.Contains(err.Error(), "the past") {
		t.Errorf("a button in the past gave %v", err)
	}
	if r.mustDo(t, play.Branch, ""); contents(r.view()) != before || r.Screen().Timeline.InPast() {
		t.Error("the Database and its children are not back")
	}
}

func TestHistoryIsBoundedAndKeepsTheLastUndo(t *testing.T) {
	r := openPlayground(t)
	for i := range maxMoments + 20 {
		typeAndWait(t, r, fmt.Sprint("kubectl create configmap c", i), 0)
	}
	if timeline := r.Screen().Timeline; len(timeline.Stops) > maxMoments+1 || !timeline.Shortened {
		t.Errorf("there are %d stops, and Shortened is %v", len(timeline.Stops), timeline.Shortened)
	}
	for i := range 3 {
		typeAndWait(t, r, fmt.Sprintf("seq 150000 > big; kubectl create configmap big%d --from-file=big -n kube-public", i), 0)
	}
	before := contents(r.view())
	typeAndWait(t, r, "kubectl delete configmaps --all -n kube-public --wait=false", time.Second)
	if r.mustDo(t, play.Rewind, "0"); contents(r.Screen().Cluster) != before {
		t.Error("the oldest moment is not the one before the last command, though that is all that fits")
	}
}

// BenchmarkRewind plays half an hour of a lab, with a command that writes every half minute.
func BenchmarkRewind(b *testing.B) {
	b.Run("certificates", func(b *testing.B) {
		benchmarkRewind(b, func(chance *rand.Rand) string {
			return []string{
				fmt.Sprintf(`kubectl patch certificates web --type=merge -p '{"spec":{"dnsNames":["n%d.example"]}}'`, chance.Int()),
				"kubectl delete secret web-tls",
				fmt.Sprintf(`kubectl patch deployment cert-manager -n cert-manager -p '{"spec":{"replicas":%d}}'`, min(1, chance.IntN(3))),
				fmt.Sprint("kubectl create configmap c", chance.Int()),
			}[chance.IntN(4)]
		})
	})
	b.Run("upheaval", func(b *testing.B) { benchmarkRewind(b, randomLine) })
}

func benchmarkRewind(b *testing.B, line func(*rand.Rand) string) {
	r := openPlayground(b)
	typeAndWait(b, r, "helm install cert-manager oci://quay.io/jetstack/charts/cert-manager -n cert-manager --create-namespace --set crds.enabled=true", 0)
	typeAndWait(b, r, "kubectl apply -f https://oplab.example/cert-manager/sample.yaml", 0)
	if view := r.view(); !strings.Contains(contents(view), `"secretName":"web-tls"`) {
		b.Fatal("the Certificate web is not there")
	}
	for chance := rand.New(rand.NewPCG(1, 0)); r.cluster.Now().Sub(r.view().Since) < 30*time.Minute; {
		typeAndWait(b, r, line(chance), 30*time.Second)
	}
	stops, i := len(r.Screen().Timeline.Stops)-1, 0
	for b.Loop() {
		i++
		r.mustDo(b, play.Rewind, strconv.Itoa(i%stops))
		board.Build(r.Screen())
	}
	reach := r.cluster.Now().Sub(r.history.moments[0].At)
	with := liveBytes()
	r.history = history{}
	b.ReportMetric((with-liveBytes())/1e6, "MB-of-history")
	b.ReportMetric(float64(stops), "stops")
	b.ReportMetric(reach.Minutes(), "minutes-back")
	runtime.KeepAlive(r)
}
