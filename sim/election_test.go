package sim_test

import (
	"compress/gzip"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim"
)

// renewedLease returns a Lease, and fails the test unless it was renewed in the last two seconds.
func renewedLease(t *testing.T, c *sim.Cluster, namespace, name string) coordinationv1.LeaseSpec {
	t.Helper()
	lease, err := clientOf(c).CoordinationV1().Leases(namespace).Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	if at := lease.Spec.RenewTime; at == nil || c.Now().Sub(at.Time) >= 2*time.Second {
		t.Fatalf("at %v, the Lease was last renewed at %v", c.Now(), at)
	}
	return lease.Spec
}

func TestALeaderAndAStandbyLeaveNothingDue(t *testing.T) {
	c := installed(t, "sail", 1)
	const scale = "/apis/apps/v1/namespaces/sail-operator/deployments/sail-operator/scale"
	send(t, c, http.MethodPatch, scale, `{"spec":{"replicas":2}}`)
	c.Advance(time.Minute)
	c, err := c.Reloaded()
	must(t, err)
	c.Advance(30 * time.Minute)
	renewedLease(t, c, "sail-operator", "sail-operator-lock")
	if at, due := c.Next(); due {
		t.Errorf("something is due in %v", at.Sub(c.Now()))
	}
}

// CloudNativePG gives its Lease up when it stops, so its standby does not wait for the Lease to expire.
func TestAStandbyTakesAReleasedLeaseAtItsNextTry(t *testing.T) {
	const namespace, name = "cnpg-system", "db9c8771.cnpg.io"
	c := installed(t, "cloudnative-pg", 1)
	const scale = "/apis/apps/v1/namespaces/cnpg-system/deployments/cnpg-controller-manager/scale"
	send(t, c, http.MethodPatch, scale, `{"spec":{"replicas":2}}`)
	c.Advance(time.Minute)
	leader, _, _ := strings.Cut(*renewedLease(t, c, namespace, name).HolderIdentity, "_")
	must(t, clientOf(c).CoreV1().Pods(namespace).Delete(t.Context(), leader, metav1.DeleteOptions{}))
	c.Advance(3 * time.Second)
	lease := renewedLease(t, c, namespace, name)
	holder := *lease.HolderIdentity
	if holder == "" || strings.HasPrefix(holder, leader) || *lease.LeaseTransitions != 1 {
		t.Errorf("%q holds the Lease, after %d transitions", holder, *lease.LeaseTransitions)
	}
}

// In the first format, a Lease had no duration and was never renewed.
func TestALeaderOfTheFirstFormatKeepsLeading(t *testing.T) {
	file, err := os.Open("testdata/format-1.json.gz")
	must(t, err)
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	must(t, err)
	var saved sim.Snapshot
	must(t, json.NewDecoder(unpacked).Decode(&saved))
	c := saved.Fork()
	c.Advance(time.Minute)
	renewedLease(t, c, "cnpg-system", "db9c8771.cnpg.io")
	for _, pod := range object.List[corev1.Pod](viewOf(c), "cnpg-system") {
		if restarts := pod.Status.ContainerStatuses[0].RestartCount; restarts > 0 {
			t.Errorf("%s has restarted %d times", pod.Name, restarts)
		}
	}
}
