package loop

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/podenv"
	"oplab/sim/internal/sandbox"
)

// Pod is a pod on a node, with all that has happened inside it until now.
type Pod struct {
	// Containers is the node's record of the pod. It is a copy, which the caller may change.
	Containers []Container
	Sandbox    *sandbox.Sandbox
	Env        podenv.Pod
}

// resumePod brings a pod up to date. It changes containers, which has the order of the pod's spec.
func resumePod(l *Loop, pod *corev1.Pod, containers []Container) Pod {
	env := podenv.Pod{Pod: pod, Cluster: l.Tree, StateOf: func(other *corev1.Pod) *sandbox.State {
		if containers := l.containers[Key{Namespace: other.Namespace, Name: other.Name}]; len(containers) > 0 {
			return containers[0].Sandbox
		}
		return nil
	}}
	p := Pod{Containers: containers, Sandbox: sandbox.Resume(containers[0].Sandbox, pod, env, l.Now()), Env: env}
	// The control plane's containers, and those in a cluster of an earlier release, were started without a sandbox.
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if containers[i].Alive() && p.Sandbox.Container(i).Stage == "" {
			variables, _ := env.Variables(&spec, l.Now()) // The container is running, even if a Secret has gone.
			p.Sandbox.Adopt(i, variables)
		}
	}
	p.CollectLogs()
	return p
}

// CollectLogs moves what the containers have printed to the logs of their current runs.
func (p Pod) CollectLogs() {
	for i := range p.Containers {
		output := p.Sandbox.TakeOutput(i)
		p.Containers[i].Current.appendOutput(output)
	}
}

// Checkpoint returns the containers with the state of their sandbox. Do not use the sandbox after that.
func (p Pod) Checkpoint() []Container {
	p.CollectLogs()
	p.Containers[0].Sandbox = p.Sandbox.State()
	return p.Containers
}

// KubeletName is the name of the controller that runs the pods.
const KubeletName = "kubelet"

// wakeKubelet has the kubelet look at a pod at a time, unless it would do so earlier.
func wakeKubelet(l *Loop, pod Key, at time.Time) {
	it := item{workerID{Controller: KubeletName}, pod}
	switch timer, isSet := l.queue.timers[it]; {
	case !l.workers.has(it.Worker):
	case !at.After(l.Now()):
		l.queue.add(it, nil)
	case !isSet || at.Before(timer):
		l.queue.timers[it] = at
	}
}
