package sim_test

import (
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAnAutoscalerActsInItsPeriodAndThenRests(t *testing.T) {
	c := empty.Fork()
	expect := func(want int32) {
		t.Helper()
		deployment, err := clientOf(c).AppsV1().Deployments("default").Get(t.Context(), "shop", metav1.GetOptions{})
		must(t, err)
		if got := *deployment.Spec.Replicas; got != want {
			t.Fatalf("after %v there are %d replicas, want %d", c.Now().Sub(start), got, want)
		}
	}
	apply(t, c, shop)
	apply(t, c, `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}, minReplicas: 4, maxReplicas: 6}
`)
	c.Advance(0)
	expect(4)

	c.Advance(35 * time.Second)
	send(t, c, http.MethodPatch, "/apis/apps/v1/namespaces/default/deployments/shop", `{"spec":{"replicas":9}}`)
	c.Advance(9 * time.Second)
	expect(9)
	c.Advance(time.Second)
	expect(6)

	if !c.Settle(time.Minute) {
		t.Error("the autoscaler keeps the cluster busy")
	}
}
