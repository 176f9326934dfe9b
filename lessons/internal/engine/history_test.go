package engine

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/history"
	"oplab/sim"
)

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

func lastRequest(cluster *sim.Cluster) (seq int) {
	cluster.Inspect(func(c observe.Cluster) { seq = c.LastRequest() })
	return seq
}

func randomLine(random *rand.Rand) string {
	const site = "https://oplab.example/"
	operator := []string{"database", "flight", "greeting"}[random.IntN(3)]
	lines := []string{
		"kubectl apply -f " + site + operator + "/crds.yaml -f " + site + operator + "/operator.yaml",
		"kubectl apply -f " + site + operator + "/sample.yaml",
		"kubectl delete --wait=false -f " + site + operator + "/sample.yaml",
		"kubectl delete --wait=false -f " + site + operator + "/crds.yaml",
		"kubectl create deployment web --image=nginx --replicas=2",
		fmt.Sprintf(`kubectl patch deployment web -p '{"spec":{"replicas":%d}}'`, random.IntN(4)),
		"kubectl set image deployment/web nginx=oplab.example/crash",
		"kubectl delete pods --all -A --wait=false",
	}
	return lines[min(random.IntN(len(lines)), random.IntN(len(lines)+3))]
}

func TestAnyMomentHasWhatWasThereAndTheSameFuture(t *testing.T) {
	if testing.Short() {
		t.Skip("it replays the cluster from every moment")
	}
	t.Parallel()
	for seed := range uint64(4) {
		random, r := rand.New(rand.NewPCG(seed, 0)), openPlayground(t)
		type command struct {
			line string
			at   time.Time
			// request is the last write before it.
			request int
		}
		var commands []command
		// there holds what the live cluster contained at each revision.
		there := map[int64]string{}
		witness := func() {
			view := r.view()
			there[view.Revision] = contents(view)
		}
		for range 9 {
			next := command{randomLine(random), r.step.cluster.Now(), lastRequest(r.step.cluster.Cluster)}
			commands = append(commands, next)
			witness()
			r.typeAndWait(next.line, 0)
			r.passTime(r.step.cluster.Now().Add(time.Duration(random.IntN(8)) * time.Second))
		}
		witness()
		end, future, whole := r.step.cluster.Now(), contents(r.view()), *r.step.history
		stops := len(r.Screen().Timeline.Stops) - 1
		if stops < len(commands)/2 {
			t.Fatalf("seed %d: there are only %d stops", seed, stops)
		}
		live, witnessed := r.step.cluster, 0
		for stop := range stops {
			r.step.cluster = live
			*r.step.history = whole
			r.do(play.Rewind, strconv.Itoa(stop))
			shown, request := r.Screen().Cluster, lastRequest(r.step.history.Shown())
			if was, seen := there[shown.Revision]; seen {
				if witnessed++; was != contents(shown) {
					t.Errorf("seed %d: stop %d does not show what was there at revision %d", seed, stop, shown.Revision)
				}
			}
			if _, busy := r.Next(); busy || r.Tick() || contents(r.view()) != future {
				t.Fatalf("seed %d: the cluster went on while stop %d was on show", seed, stop)
			}
			r.do(play.Branch)
			for _, c := range commands {
				// A line that wrote nothing at this moment can be run again with no harm.
				if c.request >= request && !c.at.Before(shown.Now) {
					r.passTime(c.at)
					r.typeAndWait(c.line, 0)
				}
			}
			r.passTime(end)
			if contents(r.view()) != future {
				t.Errorf("seed %d: going on from stop %d of %d gives another future, after %v",
					seed, stop, stops, commands)
			}
		}
		if witnessed < 3 {
			t.Errorf("seed %d: only %d stops were compared with the live cluster", seed, witnessed)
		}
	}
}

func TestGoingOnFromBeforeUndoesDeletingACRD(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	const site = "https://oplab.example/database/"
	r.typeAndWait("kubectl apply -f "+site+"crds.yaml -f "+site+"operator.yaml", time.Second)
	r.typeAndWait("kubectl apply -f "+site+"sample.yaml", time.Minute)
	before := contents(r.view())
	r.typeAndWait("kubectl delete crd databases.example.com --wait=false", time.Minute)
	for i, stop := range r.Screen().Timeline.Stops {
		if stop.Entry != nil && strings.HasPrefix(stop.Entry.Text, "kubectl delete crd") {
			r.do(play.Rewind, strconv.Itoa(i-1))
		}
	}
	err := r.Do(play.Intent{Do: play.DeletePod, Step: "play", Item: "default/any"})
	if err == nil || !strings.Contains(err.Error(), "the past") {
		t.Errorf("a button in the past gave %v", err)
	}
	r.do(play.Branch)
	if contents(r.view()) != before || r.Screen().Timeline.InPast() {
		t.Error("the Database and its children are not back")
	}
}

func TestHistoryIsBoundedAndKeepsTheLastUndo(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	for i := range history.MaxMoments + 20 {
		r.typeAndWait(fmt.Sprint("kubectl create configmap c", i), 0)
	}
	if timeline := r.Screen().Timeline; len(timeline.Stops) > history.MaxMoments+1 || !timeline.Shortened {
		t.Errorf("there are %d stops, and Shortened is %v", len(timeline.Stops), timeline.Shortened)
	}
	for i := range 3 {
		const create = "seq 150000 > big; kubectl create configmap big%d --from-file=big -n kube-public"
		r.typeAndWait(fmt.Sprintf(create, i), 0)
	}
	before := contents(r.view())
	r.typeAndWait("kubectl delete configmaps --all -n kube-public --wait=false", time.Second)
	r.do(play.Rewind, "0")
	if contents(r.Screen().Cluster) != before {
		t.Error("the oldest moment is not the one before the last command, though that is all that fits")
	}
}

// BenchmarkRewind plays half an hour of a lab, with a command that writes every half minute.
func BenchmarkRewind(b *testing.B) {
	const (
		rename = `kubectl patch certificates web --type=merge -p '{"spec":{"dnsNames":["n%d.example"]}}'`
		scale  = `kubectl patch deployment cert-manager -n cert-manager -p '{"spec":{"replicas":%d}}'`
	)
	b.Run("certificates", func(b *testing.B) {
		benchmarkRewind(b, func(random *rand.Rand) string {
			return []string{
				fmt.Sprintf(rename, random.Int()),
				"kubectl delete secret web-tls",
				fmt.Sprintf(scale, min(1, random.IntN(3))),
				fmt.Sprint("kubectl create configmap c", random.Int()),
			}[random.IntN(4)]
		})
	})
	b.Run("upheaval", func(b *testing.B) { benchmarkRewind(b, randomLine) })
}

func benchmarkRewind(b *testing.B, line func(*rand.Rand) string) {
	r := openPlayground(b)
	r.typeAndWait("helm install cert-manager oci://quay.io/jetstack/charts/cert-manager "+
		"-n cert-manager --create-namespace --set crds.enabled=true", 0)
	r.typeAndWait("kubectl apply -f https://oplab.example/cert-manager/sample.yaml", 0)
	if view := r.view(); !strings.Contains(contents(view), `"secretName":"web-tls"`) {
		b.Fatal("the Certificate web is not there")
	}
	for random := rand.New(rand.NewPCG(1, 0)); r.step.cluster.Now().Sub(r.view().Since) < 30*time.Minute; {
		r.typeAndWait(line(random), 30*time.Second)
	}
	stops, i := len(r.Screen().Timeline.Stops)-1, 0
	for b.Loop() {
		i++
		r.do(play.Rewind, strconv.Itoa(i%stops))
		board.Build(r.Screen())
	}
	reach := r.step.cluster.Now().Sub(r.Screen().Timeline.Stops[0].At)
	with := liveBytes()
	r.step.history.Clear()
	b.ReportMetric((with-liveBytes())/1e6, "MB-of-history")
	b.ReportMetric(float64(stops), "stops")
	b.ReportMetric(reach.Minutes(), "minutes-back")
	runtime.KeepAlive(r)
}
