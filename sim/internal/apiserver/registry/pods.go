package registry

import (
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Pods is how the API server reaches running containers. It never opens a connection.
type Pods interface {
	// CallWebhook sends a request to a pod's admission webhook. It fails as a real connection would: with [ErrRefused],
	// or because the authority in trusted did not sign the pod's certificate. It may also return a [NotRunError].
	CallWebhook(
		pod types.UID, path string, trusted []byte, request *admissionv1.AdmissionRequest,
	) (*admissionv1.AdmissionResponse, error)
	// CallConversion is like CallWebhook, for a conversion webhook.
	CallConversion(
		pod types.UID, path string, trusted []byte, request *apiextensionsv1.ConversionRequest,
	) (*apiextensionsv1.ConversionResponse, error)
	// Extension returns the API that a pod serves. It fails with [ErrRefused] or a [NotRunError].
	Extension(pod types.UID) (*Extension, Lister, error)
	// Exec runs a command in a container. An error means that it could not be started.
	Exec(pod *corev1.Pod, container string, args []string) (ExecResult, error)
	// Log returns the output of a container's latest or previous run. It is the zero value if there is no such run.
	Log(pod *corev1.Pod, container string, previous bool) Log
}

// Extension describes a resource that a pod serves. Its table has one column between the name and the age.
type Extension struct {
	Resource
	Column     string
	ColumnPath []string
}

// Lister computes the objects of an [Extension] in a namespace.
type Lister func(namespace string) ([]unstructured.Unstructured, error)

// ExecAtOnce is the query parameter that asks pods/exec for an [ExecResult] instead of a stream.
const ExecAtOnce = "oplabAtOnce"

// ExecResult holds a command's output and exit status. If the command did not run, Refusal says why.
type ExecResult struct {
	Stdout, Stderr, Refusal string
	Status                  int
}

// Log is the output of one run of a container.
type Log struct {
	Started time.Time
	Running bool
	Lines   []LogLine
	// Dropped counts the earlier lines, which the node no longer keeps.
	Dropped int
}

// LogLine is one line of a container's output.
type LogLine struct {
	At   time.Time `json:"At"`
	Text string    `json:"Text"`
}
