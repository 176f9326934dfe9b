package sim_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"oplab/internal/cluster/object"
	"oplab/sim"
)

func Example() {
	cluster := sim.New(sim.Options{})
	client := kubernetes.NewForConfigOrDie(cluster.Config())
	ctx := context.Background()

	pods := client.CoreV1().Pods("default")
	pod, _ := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "nginx"}}},
	}, metav1.CreateOptions{})
	fmt.Println(pod.Status.Phase)

	cluster.Advance(5 * time.Second)
	pod, _ = pods.Get(ctx, "web", metav1.GetOptions{})
	fmt.Println(pod.Status.Phase)
	// Output:
	// Pending
	// Running
}

func TestForksAreIndependentAndContinueAlike(t *testing.T) {
	original := empty.Fork()
	for _, manifests := range []string{cnpg + "crds.yaml", cnpg + "operator.yaml", shop} {
		apply(t, original, manifests)
	}
	original.Settle(time.Minute)
	apply(t, original, cnpg+"sample.yaml")
	original.Advance(7 * time.Second)
	original.Step(original.Now().Add(time.Minute)) // Now timers are set, keys are queued, and containers are starting.
	snapshot, before := original.Snapshot(), dump(original)

	futures := make([]string, 4)
	var running sync.WaitGroup
	for i := range futures {
		running.Go(func() {
			fork := snapshot.Fork()
			fork.Settle(time.Hour)
			futures[i] = dump(fork)
		})
	}
	original.Settle(time.Hour)
	running.Wait()

	for _, future := range futures {
		if future != dump(original) || future == before {
			t.Fatal("a fork should continue exactly as the original does")
		}
	}
	if dump(snapshot.Fork()) != before {
		t.Error("the snapshot changed")
	}
}

func TestASettledClusterIsIdleAndItsEventsExpire(t *testing.T) {
	c := empty.Fork()
	apply(t, c, shop)
	if !c.Settle(time.Minute) {
		t.Fatal("a Deployment should settle")
	}
	if at, busy := c.Next(); busy {
		t.Errorf("something is due at %v", at)
	}
	if len(object.List[corev1.Event](viewOf(c), "")) == 0 {
		t.Fatal("there should be Events")
	}
	c.Advance(2 * time.Hour)
	if left := object.List[corev1.Event](viewOf(c), ""); len(left) > 0 {
		t.Errorf("%d Events did not expire", len(left))
	}
}

func TestVersionIsThatOfTheLibraries(t *testing.T) {
	reported, err := clientOf(empty.Fork()).Discovery().ServerVersion()
	must(t, err)
	goMod, err := os.ReadFile("../go.mod")
	must(t, err)
	want := "k8s.io/apiserver v0" + strings.TrimPrefix(reported.GitVersion, "v1") + "\n"
	if !strings.Contains(string(goMod), want) {
		t.Errorf("the server reports %s, but go.mod has no %q", reported.GitVersion, want)
	}
}
