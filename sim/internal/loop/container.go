package loop

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/sandbox"
)

// Phase is a stage in a container's lifecycle.
type Phase string

// These are the phases of a container. The first is Waiting.
const (
	Waiting       Phase = ""
	Creating      Phase = "creating"
	PullFailed    Phase = "pull failed"
	PullBackOff   Phase = "pull back-off"
	Misconfigured Phase = "misconfigured"
	BadImageName  Phase = "bad image name"
	NeverPulled   Phase = "never pulled"
	Running       Phase = "running"
	Stopping      Phase = "stopping"
	Exited        Phase = "exited"
	BackOff       Phase = "back-off"
)

// Container is a node's record of one container. The kubelet moves it through its phases.
type Container struct {
	Pod            Key       `json:"Pod"`
	PodUID         types.UID `json:"PodUID"`
	ServiceAccount string    `json:"ServiceAccount"`
	Name           string    `json:"Name"`
	Image          string    `json:"Image"`
	Program        string    `json:"Program"`
	// Args is set only if the program is configured by its arguments.
	Args []string `json:"Args,omitempty"`
	// Scope is the only namespace that the container's controllers work in, or empty for all namespaces.
	Scope string `json:"Scope"`

	Phase Phase `json:"Phase"`
	// Until is when the phase ends. It is zero if the phase has no fixed end.
	Until time.Time `json:"Until"`
	// Current is the run that is in progress or has just ended, and Previous is the run before that.
	Current      Run   `json:"Current"`
	Previous     Run   `json:"Previous"`
	Restarts     int32 `json:"Restarts"`
	PullFailures int   `json:"PullFailures"`
	// ForgivenRestarts counts the restarts that no longer lengthen the back-off, because a later run lasted long.
	ForgivenRestarts int32 `json:"ForgivenRestarts,omitzero"`

	// Sandbox is the state inside the whole pod. Only a pod's first container has it.
	Sandbox *sandbox.State `json:"Sandbox,omitzero"`
}

// Alive reports whether the container has started, and has not exited.
func (c *Container) Alive() bool { return c.Phase == Running || c.Phase == Stopping }

// Run is the time from one start of a container to its exit.
type Run struct {
	Started  time.Time `json:"Started"`
	Finished time.Time `json:"Finished"`
	ExitCode int32     `json:"ExitCode"`
	// Reason is set if the exit code does not explain the exit. Message is the termination message.
	Reason  string `json:"Reason,omitzero"`
	Message string `json:"Message,omitzero"`
	// Failure is why the program exited with an error.
	Failure string `json:"Failure"`
	// Prepared is true once the program's Prepare has finished.
	Prepared bool `json:"Prepared"`
	// Authority is the certificate authority that signed the certificate of the program's webhooks.
	Authority []byte `json:"Authority"`
	// Log is replaced, and never changed in place, so forks can share it.
	Log []registry.LogLine `json:"Log"`
	// DroppedLines counts the lines before Log that are no longer kept.
	DroppedLines int `json:"DroppedLines"`
}

// A node keeps the last maxLogLines lines of a run's output, and the first maxLogLineBytes of each line.
const (
	maxLogLines     = 200
	maxLogLineBytes = 2 << 10
)

func (r *Run) appendLog(at time.Time, text string) {
	text = strings.ToValidUTF8(text[:min(len(text), maxLogLineBytes)], "")
	r.appendOutput(sandbox.Output{Lines: []sandbox.Line{{At: at, Text: text}}})
}

func (r *Run) appendOutput(output sandbox.Output) {
	if len(output.Lines) == 0 {
		return
	}
	log := slices.Grow(slices.Clip(r.Log), len(output.Lines))
	for _, line := range output.Lines {
		log = append(log, registry.LogLine{At: line.At, Text: line.Text})
	}
	r.Log = log[max(0, len(log)-maxLogLines):]
	r.DroppedLines += output.Dropped + len(log) - len(r.Log)
}

// podContainers holds the containers that the nodes are running, by pod.
// No slice is empty. The slices are never changed in place, so forks share them.
type podContainers map[Key][]Container

// ofPod returns the containers of the pod that has a UID.
func (pods podContainers) ofPod(uid types.UID) []Container {
	for _, containers := range pods {
		if containers[0].PodUID == uid {
			return containers
		}
	}
	return nil
}

// withPrograms returns the containers that run a program, or last ran one, in the order in which they started.
func (pods podContainers) withPrograms() []Container {
	var found []Container
	for _, containers := range pods {
		for _, container := range containers {
			if container.Program != "" {
				found = append(found, container)
			}
		}
	}
	slices.SortFunc(found, func(a, b Container) int {
		return cmp.Or(
			a.Current.Started.Compare(b.Current.Started),
			cmp.Compare(a.PodUID, b.PodUID),
			cmp.Compare(a.Name, b.Name),
		)
	})
	return found
}
