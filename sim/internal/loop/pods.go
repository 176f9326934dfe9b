package loop

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"oplab/sim/internal/apiserver/registry"
)

// CallWebhook implements [registry.Pods].
func (l *Loop) CallWebhook(pod types.UID, path string, trusted []byte, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, error) {
	for _, container := range l.containersOf(pod) {
		switch program, authority := l.serving(container), container.Current.Authority; {
		case program == nil || program.Webhooks == nil:
		case len(authority) == 0 || !bytes.Contains(trusted, authority):
			return nil, errors.New("tls: failed to verify certificate: x509: certificate signed by unknown authority")
		case program.Webhooks[path] == nil:
			return nil, errors.New("the server could not find the requested resource")
		default:
			return program.Webhooks[path](request), nil
		}
	}
	return nil, registry.ErrRefused
}

// Extension implements [registry.Pods].
func (l *Loop) Extension(pod types.UID) (*registry.Extension, func(namespace string) ([]unstructured.Unstructured, error)) {
	for _, container := range l.containersOf(pod) {
		if program := l.serving(container); program != nil && program.API != nil {
			return program.API, func(namespace string) ([]unstructured.Unstructured, error) {
				c := l.contextIn(&container)
				objects := program.List(c, namespace)
				return objects, c.denied
			}
		}
	}
	return nil, nil
}

// ErrNoCommand is for a command that a program does not simulate.
var ErrNoCommand = errors.New("no such command")

// Exec implements [registry.Pods]. Besides a program's own commands, any container has kill 1.
func (l *Loop) Exec(pod *corev1.Pod, name string, args []string) (registry.ExecResult, error) {
	key := Key{Namespace: pod.Namespace, Name: pod.Name}
	index := slices.IndexFunc(l.containers[key], func(c Container) bool { return c.Name == name && c.Phase == Running })
	if index < 0 {
		return registry.ExecResult{}, fmt.Errorf("unable to upgrade connection: container not found (%q)", name)
	}
	l.reconciles++
	c, leave := l.enter(key, index)
	defer leave()
	output, err := "", ErrNoCommand
	if slices.Equal(args, []string{"kill", "1"}) {
		c.Exit(0, "")
		err = nil
	} else if c.program != nil && c.program.Exec != nil {
		output, err = c.program.Exec(c, args)
	}
	switch {
	case errors.Is(err, ErrNoCommand):
		return registry.ExecResult{}, fmt.Errorf("running %q is not simulated: no container really runs in the lab. "+
			"There is kill 1 in any pod, etcdctl in etcd's, and wget in Prometheus's", strings.Join(args, " "))
	case err != nil:
		return registry.ExecResult{Stdout: output, Stderr: err.Error() + "\n", Status: 1}, nil
	}
	return registry.ExecResult{Stdout: output}, nil
}

// Log implements [registry.Pods].
func (l *Loop) Log(pod *corev1.Pod, name string, previous bool) registry.Log {
	for _, container := range l.containers[Key{Namespace: pod.Namespace, Name: pod.Name}] {
		if container.PodUID != pod.UID || container.Name != name {
			continue
		}
		run, running := container.Current, container.Phase == Running || container.Phase == Stopping
		if previous && container.Phase != BackOff {
			run, running = container.Previous, false
		}
		return registry.Log{Started: run.Started, Running: running, Lines: run.Log, Dropped: run.DroppedLines}
	}
	return registry.Log{}
}

func (l *Loop) containersOf(pod types.UID) []Container {
	for _, containers := range l.containers {
		if containers[0].PodUID == pod {
			return containers
		}
	}
	return nil
}
