package loop

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// Phase is where a container is in its life.
type Phase string

// The phases of a container. It starts out Waiting.
const (
	Waiting       Phase = ""
	Creating      Phase = "creating"
	PullFailed    Phase = "pull failed"
	PullBackOff   Phase = "pull back-off"
	Misconfigured Phase = "misconfigured"
	BadImageName  Phase = "bad image name"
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
	// Args are kept for a program that is configured by them.
	Args []string `json:"Args,omitempty"`
	// Scope is the one namespace that its controllers work in, or empty for all.
	Scope string `json:"Scope"`

	Phase Phase `json:"Phase"`
	// Until is when the phase ends by itself, or zero.
	Until time.Time `json:"Until"`
	// Current is the run in progress or just ended, and Previous the one before.
	Current      Run   `json:"Current"`
	Previous     Run   `json:"Previous"`
	Restarts     int32 `json:"Restarts"`
	PullFailures int   `json:"PullFailures"`
}

// Run is one life of a container.
type Run struct {
	Started  time.Time `json:"Started"`
	Finished time.Time `json:"Finished"`
	ExitCode int32     `json:"ExitCode"`
	// Failure is why the program gave up.
	Failure string `json:"Failure"`
	// Prepared is true once the program's Prepare has finished.
	Prepared bool `json:"Prepared"`
	// Authority signed the certificate that its webhooks are served with.
	Authority []byte `json:"Authority"`
	// Log is only ever replaced, so forks can share it.
	Log []registry.LogLine `json:"Log"`
	// DroppedLines came before Log, and are no longer kept.
	DroppedLines int `json:"DroppedLines"`
}

// Pod names the pod that the program runs in.
func (c *Context) Pod() Key { return c.container.Pod }

// Scope returns the one namespace that the program works in, or nothing if it works in all.
func (c *Context) Scope() string { return c.container.Scope }

// Uptime returns how long the container has been running.
func (c *Context) Uptime() time.Duration { return c.Now().Sub(c.container.Current.Started) }

func (c *Context) podSpec() *corev1.PodSpec {
	if pod := object.Get[corev1.Pod](c.loop.Tree, c.Pod().Namespace, c.Pod().Name); pod != nil {
		return &pod.Spec
	}
	return &corev1.PodSpec{}
}

// Version returns the tag of the container's image.
func (c *Context) Version() string {
	return c.container.Image[strings.LastIndex(c.container.Image, ":")+1:]
}

// Flag returns the value of the container's argument --name=VALUE, or nothing.
func (c *Context) Flag(name string) string {
	for _, spec := range c.podSpec().Containers {
		for _, arg := range slices.Backward(spec.Args) {
			if value, found := strings.CutPrefix(arg, "--"+name+"="); found && spec.Name == c.container.Name {
				return strings.ReplaceAll(value, "$(POD_NAMESPACE)", c.Pod().Namespace)
			}
		}
	}
	return ""
}

// Mounted returns the files of a volume that holds a Secret, or nil. Reading them needs no permission.
func (c *Context) Mounted(volume string) map[string][]byte {
	for _, v := range c.podSpec().Volumes {
		if v.Name != volume || v.Secret == nil {
			continue
		}
		if secret := object.Get[corev1.Secret](c.loop.Tree, c.Pod().Namespace, v.Secret.SecretName); secret != nil {
			return secret.Data
		}
	}
	return nil
}

// ConfigMaps names those that are mounted in the pod. Reading them needs no permission.
func (c *Context) ConfigMaps() (names []string) {
	for _, v := range c.podSpec().Volumes {
		if v.ConfigMap != nil {
			names = append(names, v.ConfigMap.Name)
		}
	}
	return names
}

// ServeTLS says who signed the webhooks' certificate. The API server calls them only if it trusts that authority.
func (c *Context) ServeTLS(authority []byte) { c.container.Current.Authority = authority }

// Exit ends the container after this pass. With a status other than zero, failure says why.
func (c *Context) Exit(status int32, failure string) {
	c.container.Current.ExitCode, c.container.Current.Failure, c.container.Until = status, failure, c.Now()
}

// Containers returns a copy of what a node is running for a pod.
func (c *Context) Containers(pod Key) []Container { return slices.Clone(c.loop.containers[pod]) }

// SetContainers records what a node is running for a pod, and starts or stops the controllers in it.
func (c *Context) SetContainers(pod Key, containers []Container) {
	l := c.loop
	hadProgram := slices.ContainsFunc(slices.Concat(l.containers[pod], containers), func(c Container) bool { return c.Program != "" })
	if l.containers[pod] = containers; len(containers) == 0 {
		delete(l.containers, pod)
	}
	if hadProgram {
		l.assignWorkers()
	}
}
