package sim_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim"
)

var seeds = flag.Uint64("seeds", 12, "how many seeds the property test tries")

const (
	cnpg         = "https://oplab.example/cloudnative-pg/"
	shopPath     = "/apis/apps/v1/namespaces/default/deployments/shop"
	databasePath = "/apis/postgresql.cnpg.io/v1/namespaces/default/clusters/cluster-example"
	operatorPath = "/apis/apps/v1/namespaces/cnpg-system/deployments/cnpg-controller-manager"
)

// Each subtest's name is its seed, so `go test ./sim -run 'TestChaos/^7$'` repeats one run.
func TestChaosSettlesAndRepeats(t *testing.T) {
	n := *seeds
	if testing.Short() {
		n = 1
	}
	for seed := range n {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			first := chaos(t, seed)
			if diff := cmp.Diff(first, chaos(t, seed)); diff != "" {
				t.Errorf("the same seed gave another run:\n%.3000s", diff)
			}
		})
	}
}

func TestSeedsGiveDifferentRuns(t *testing.T) {
	if dump(sim.New(sim.Options{Seed: 1, Start: start})) == dump(sim.New(sim.Options{Seed: 2, Start: start})) {
		t.Error("two seeds gave the same cluster")
	}
}

// chaos makes random changes and deletions, and lets the cluster settle. It checks the cluster and returns its dump.
func chaos(t *testing.T, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	c := sim.New(sim.Options{Seed: seed, Start: start})
	for _, manifests := range []string{shop, cnpg + "crds.yaml", cnpg + "operator.yaml"} {
		apply(t, c, manifests)
	}
	c.Settle(time.Minute)
	apply(t, c, cnpg+"sample.yaml")
	// Some runs begin while the database is still starting.
	c.Advance(time.Duration(random.IntN(30)) * time.Second)

	mustSend := func(method, path, body string) {
		t.Logf("%s %s %s %s", c.Now().Sub(start), method, path, body)
		if code, answer := send(t, c, method, path, body); code >= 300 {
			t.Fatal(answer)
		}
	}
	scale := func(path string, n int) {
		mustSend(http.MethodPatch, path+"/scale", fmt.Sprintf(`{"spec":{"replicas":%d}}`, n))
	}
	deleteOne := func(root, kindName string) {
		view := viewOf(c)
		kind, _ := view.Kind(kindName)
		isSpared := func(o *object.Object) bool { return o.Controller() == nil || o.Namespace == "kube-system" }
		owned := slices.DeleteFunc(view.List(kind.Resource, ""), isSpared)
		if len(owned) > 0 {
			o := owned[random.IntN(len(owned))]
			mustSend(http.MethodDelete, root+"/namespaces/"+o.Namespace+"/"+kindName+"/"+o.Name, "")
		}
	}

	replicas, instances := 3, 3
	for range 25 {
		switch random.IntN(12) {
		case 0:
			replicas = random.IntN(7)
			scale(shopPath, replicas)
		case 1:
			instances = 1 + random.IntN(4)
			scale(databasePath, instances)
		case 2:
			scale(operatorPath, 0)
		case 3:
			scale(operatorPath, 1+random.IntN(2))
		case 4:
			deleteOne("/apis/apps/v1", "replicasets")
		case 5:
			deleteOne("/api/v1", "services")
		case 6:
			const newTemplate = `{"spec":{"template":{"metadata":{"annotations":{"version":"%d"}}}}}`
			mustSend(http.MethodPatch, shopPath, fmt.Sprintf(newTemplate, random.IntN(3)))
		default:
			deleteOne("/api/v1", "pods")
		}
		// The next change comes either between two reconciles, or after some seconds.
		if random.IntN(2) == 0 {
			for range random.IntN(10) {
				c.Step(c.Now())
			}
		} else {
			c.Advance(time.Duration(random.IntN(6000)) * time.Millisecond)
		}
	}
	scale(operatorPath, 1)
	if !c.Settle(10 * time.Minute) {
		t.Fatal("the cluster never settled")
	}
	checkDesiredState(t, c, replicas, instances)
	return dump(c)
}

func checkDesiredState(t *testing.T, c *sim.Cluster, replicas, instances int) {
	view := viewOf(c)
	got := map[string]int{"shop": 0, "replica": 0}
	primary := ""
	for _, pod := range object.List[corev1.Pod](view, "") {
		if !podstate.Serving(pod) {
			t.Errorf("pod %s is %s", pod.Name, podstate.StatusText(pod))
		}
		got[pod.Labels["app"]+pod.Labels["role"]+pod.Labels["tier"]]++
		if pod.Labels["role"] == "primary" {
			primary = pod.Name
		}
	}
	got["claims"] = len(object.List[corev1.PersistentVolumeClaim](view, ""))
	got["volumes"] = len(object.List[corev1.PersistentVolume](view, ""))
	want := map[string]int{
		"shop":          replicas,
		"primary":       1,
		"replica":       instances - 1,
		"":              1,
		"control-plane": 4,
		"claims":        instances,
		"volumes":       instances,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got, where the unnamed pod is the operator:\n%s", diff)
	}

	kind, _ := view.Kind("cluster")
	db := view.Get(kind.Resource, "default", "cluster-example")
	status, _, _ := unstructured.NestedMap(db.Fields(), "status")
	if !db.Condition("Ready") || status["readyInstances"] != int64(instances) || status["currentPrimary"] != primary {
		t.Errorf("with %d instances and the primary %s, the status is %v", instances, primary, status)
	}
	writes := object.Get[corev1.Endpoints](view, "default", "cluster-example-rw")
	oneAddress := writes != nil && len(writes.Subsets) == 1 && len(writes.Subsets[0].Addresses) == 1
	if !oneAddress || writes.Subsets[0].Addresses[0].TargetRef.Name != primary {
		t.Errorf("writes should go to %s alone, but the endpoints are %v", primary, writes)
	}
}
