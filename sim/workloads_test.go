package sim_test

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
)

// job returns a manifest. The arguments are more fields for the Job's spec, and for the spec of its pods.
func job(spec, pod string) string {
	return "apiVersion: batch/v1\nkind: Job\nmetadata: {name: work}\n" +
		"spec: {" + spec + "template: {spec: {restartPolicy: Never, " + pod + "}}}"
}

const (
	works   = "containers: [{name: a, image: busybox}]"
	crashes = "containers: [{name: a, image: oplab.example/crash}]"
	sidecar = "initContainers: [{name: b, image: envoyproxy/envoy, restartPolicy: Always}], "
)

func TestHowJobsEnd(t *testing.T) {
	for name, test := range map[string]struct{ manifest, want string }{
		"indexed": {
			job("completionMode: Indexed, completions: 5, parallelism: 2, ", works),
			"Complete CompletionsReached 5 0 0-4",
		},
		"with a sidecar": {job("", sidecar+works), "Complete CompletionsReached 1 0 "},
		"too many tries": {job("backoffLimit: 2, ", crashes), "Failed BackoffLimitExceeded 0 3 "},
		"too slow": {
			job("activeDeadlineSeconds: 30, ", "containers: [{name: a, image: oplab.example/missing}]"),
			"Failed DeadlineExceeded 0 1 ",
		},
		"by its own rule": {
			job("podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}, ", crashes),
			"Failed PodFailurePolicy 0 1 ",
		},
	} {
		c := empty.Fork()
		apply(t, c, test.manifest)
		c.Settle(time.Hour)
		status := object.Get[batchv1.Job](viewOf(c), "default", "work").Status
		if len(status.Conditions) == 0 {
			t.Fatalf("%s: the Job did not end", name)
		}
		last := status.Conditions[len(status.Conditions)-1]
		got := fmt.Sprintf("%s %s %d %d %s",
			last.Type, last.Reason, status.Succeeded, status.Failed, status.CompletedIndexes)
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAJobCountsDeletedPodsAndReleasesItsPodsWhenDeleted(t *testing.T) {
	c := empty.Fork()
	pods := clientOf(c).CoreV1().Pods("default")
	apply(t, c, job("completions: 100, ", works))
	c.Advance(10 * time.Second)
	before := object.Get[batchv1.Job](viewOf(c), "default", "work").Status.Succeeded
	must(t, pods.DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	c.Advance(0)
	status := object.Get[batchv1.Job](viewOf(c), "default", "work").Status
	if status.Succeeded != before || before == 0 || status.Failed != 1 {
		t.Errorf("%d had succeeded and one was running, and now the status is %+v", before, status)
	}
	inBackground := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	must(t, clientOf(c).BatchV1().Jobs("default").Delete(t.Context(), "work", inBackground))
	c.Settle(time.Minute)
	if len(object.List[corev1.Pod](viewOf(c), "default")) > 0 {
		t.Error("the Job's pods were not deleted")
	}
}

func TestWhatAPodShowsAfterAMinute(t *testing.T) {
	for spec, want := range map[string]string{
		sidecar + "containers: [{name: a, image: nginx}]": "Running",
		"schedulingGates: [{name: wait}], " + works:       "SchedulingGated",
		"containers: [{name: a, image: Nginx}]":           "InvalidImageName",
	} {
		c := empty.Fork()
		apply(t, c, "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {"+spec+"}")
		c.Advance(time.Minute)
		pod := object.Get[corev1.Pod](viewOf(c), "default", "a")
		if podstate.StatusText(pod) != want || podstate.Ready(pod) != (want == "Running") {
			t.Errorf("%s: got %s, want %s", spec, podstate.StatusText(pod), want)
		}
	}
}

func TestATokenIsInvalidAfterItsSecretIsDeleted(t *testing.T) {
	c := empty.Fork()
	apply(t, c, `
apiVersion: v1
kind: Secret
metadata: {name: key, annotations: {kubernetes.io/service-account.name: default}}
type: kubernetes.io/service-account-token
`)
	c.Advance(24 * time.Hour)
	config := c.Config()
	config.BearerToken = string(object.Get[corev1.Secret](viewOf(c), "default", "key").Data["token"])
	holder := kubernetes.NewForConfigOrDie(config).CoreV1().Pods("default")
	if _, err := holder.List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("the token should authenticate an account that has no role: %v", err)
	}
	must(t, clientOf(c).CoreV1().Secrets("default").Delete(t.Context(), "key", metav1.DeleteOptions{}))
	if _, err := holder.List(t.Context(), metav1.ListOptions{}); !apierrors.IsUnauthorized(err) {
		t.Errorf("the token still works after its Secret was deleted: %v", err)
	}
}

func TestAStatefulSetsPartitionCountsFromItsFirstOrdinal(t *testing.T) {
	const manifest = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 2
  ordinals: {start: 5}
  updateStrategy: {rollingUpdate: {partition: 1}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: %s}]}
`
	c := empty.Fork()
	for _, image := range []string{"nginx:1.28", "nginx:1.29"} {
		apply(t, c, fmt.Sprintf(manifest, image))
		c.Settle(time.Minute)
	}
	must(t, clientOf(c).CoreV1().Pods("default").Delete(t.Context(), "web-5", metav1.DeleteOptions{}))
	c.Settle(time.Minute)
	for name, want := range map[string]string{"web-5": "nginx:1.28", "web-6": "nginx:1.29"} {
		if got := object.Get[corev1.Pod](viewOf(c), "default", name).Spec.Containers[0].Image; got != want {
			t.Errorf("%s has the image %s, want %s", name, got, want)
		}
	}
}
