package registry

import (
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Pods is how the API server reaches running containers. It never opens a connection.
type Pods interface {
	// CallWebhook fails as a connection would when the pod serves nothing at that path.
	CallWebhook(pod types.UID, path string, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error)
	// Log returns a container's output, and false if it has had no such run.
	Log(pod types.UID, container string, previous bool) ([]LogLine, bool)
}

// LogLine is one line of a container's output.
type LogLine struct {
	At   time.Time
	Text string
}
