package registry

import (
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Pods is how the API server reaches running containers. It never opens a connection.
type Pods interface {
	// CallWebhook fails as a connection would when the pod serves nothing at that path.
	CallWebhook(pod types.UID, path string, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error)
	// Log returns the output of a container's latest run, or of the one before. It is zero if there was none.
	Log(pod *corev1.Pod, container string, previous bool) Log
}

// Log is the output of one run of a container.
type Log struct {
	Started time.Time
	Running bool
	// Lines come after the Dropped ones, which the node no longer keeps.
	Lines   []LogLine
	Dropped int
}

// LogLine is one line of a container's output.
type LogLine struct {
	At   time.Time
	Text string
}
