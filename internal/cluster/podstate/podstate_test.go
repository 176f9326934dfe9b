package podstate

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestWordIsTheStatusColumnOfKubectl(t *testing.T) {
	const deleted = `"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}`
	for want, text := range map[string]string{
		"Running":      `{"status": {"phase": "Running"}}`,
		"Terminating":  `{` + deleted + `, "status": {"phase": "Running"}}`,
		"Evicted":      `{` + deleted + `, "status": {"phase": "Failed", "reason": "Evicted"}}`,
		"ErrImagePull": `{"status": {"containerStatuses": [{"state": {"waiting": {"reason": "ErrImagePull"}}}]}}`,
		"Init:1/2": `{"spec": {"initContainers": [{}, {}]},
			"status": {"initContainerStatuses": [{"state": {"terminated": {"exitCode": 0}}}, {}]}}`,
	} {
		var pod corev1.Pod
		if err := json.Unmarshal([]byte(text), &pod); err != nil {
			t.Fatal(err)
		}
		if got := StatusText(&pod); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheTransitionTimeChangesOnlyWithTheStatus(t *testing.T) {
	var pod corev1.Pod
	for second, step := range []struct {
		status corev1.ConditionStatus
		want   int64
	}{{corev1.ConditionFalse, 0}, {corev1.ConditionFalse, 0}, {corev1.ConditionTrue, 2}} {
		now := metav1.Unix(int64(second), 0)
		SetCondition(&pod, corev1.PodCondition{Type: corev1.PodReady, Status: step.status}, now)
		if got := Condition(&pod, corev1.PodReady).LastTransitionTime.Unix(); got != step.want {
			t.Errorf("at second %d the transition time is %d, want %d", second, got, step.want)
		}
	}
}
