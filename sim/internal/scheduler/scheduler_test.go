package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/scheduler"
	"oplab/sim/internal/store"
)

// The transcripts that were recorded with nodes compare the scheduler with kube-scheduler. These are the cases that
// a recording cannot hold still, or that need other nodes.
func TestSchedule(t *testing.T) {
	const apart = `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}, %s: [release]}]}}`
	releases := []string{
		`{metadata: {labels: {app: web, release: old}}, spec: {nodeName: a}}`,
		`{metadata: {labels: {app: web, release: new}}, spec: {nodeName: b}}`,
	}
	tests := map[string]struct {
		others  []string
		pod     string
		node    string
		message string
	}{
		"matchLabelKeys avoids only the same release": {
			others: releases,
			pod:    `{metadata: {labels: {release: new}}, spec: {` + fmt.Sprintf(apart, "matchLabelKeys") + `}}`,
			node:   "a",
		},
		"mismatchLabelKeys avoids only other releases": {
			others: releases,
			pod:    `{metadata: {labels: {release: new}}, spec: {` + fmt.Sprintf(apart, "mismatchLabelKeys") + `}}`,
			node:   "b",
		},
		"a nominated pod keeps its room": {
			others: []string{
				`{spec: {` + cpu("4") + `}, status: {nominatedNodeName: a}}`,
				`{spec: {nodeName: b, ` + cpu("4") + `}}`,
			},
			pod:     `{spec: {` + cpu("1") + `}}`,
			message: "2 Insufficient cpu.",
		},
		"a higher priority takes the room of a nominated pod": {
			others: []string{
				`{spec: {` + cpu("4") + `}, status: {nominatedNodeName: a}}`,
				`{spec: {nodeName: b, ` + cpu("4") + `}}`,
			},
			pod:  `{spec: {priority: 1, ` + cpu("1") + `}}`,
			node: "a",
		},
		"a finished pod takes no room": {
			others: []string{
				`{spec: {nodeName: a, ` + cpu("4") + `}}`,
				`{spec: {nodeName: b, ` + cpu("4") + `}, status: {phase: Succeeded}}`,
			},
			pod:  `{spec: {` + cpu("4") + `}}`,
			node: "b",
		},
		"overhead counts": {
			pod:     `{spec: {overhead: {cpu: 1}, ` + cpu("4") + `}}`,
			message: "2 Insufficient cpu.",
		},
		"a huge request does not overflow": {
			pod:     `{spec: {` + cpu("9E") + `}}`,
			message: "2 Insufficient cpu.",
		},
		"preemption takes as few pods as it can": {
			others: []string{
				`{spec: {nodeName: a, ` + cpu("2") + `}}`,
				`{spec: {nodeName: a, ` + cpu("2") + `}}`,
				`{spec: {nodeName: b, ` + cpu("3") + `}}`,
				`{spec: {nodeName: b, ` + cpu("1") + `}}`,
			},
			pod:     `{spec: {priority: 1, ` + cpu("3") + `}}`,
			message: "on node b, preempting 1 victims",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			pod := storedPod(t, "pod", test.pod)
			objects := []*object.Object{storedNode(t, "a"), storedNode(t, "b"), pod}
			for i, other := range test.others {
				objects = append(objects, storedPod(t, fmt.Sprint("other-", i), other))
			}
			for seed := range uint64(8) {
				got := scheduler.Schedule(store.FromObjects(objects, 1), pod, new(chance.New(seed)))
				if got.Node != test.node || !strings.Contains(got.Message, test.message) {
					t.Fatalf("got %q and %q, want %q and %q", got.Node, got.Message, test.node, test.message)
				}
			}
		})
	}
}

func cpu(amount string) string {
	return `containers: [{resources: {requests: {cpu: "` + amount + `"}}}]`
}

func stored[T any](t *testing.T, name, manifest string) *object.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(manifest, "\t", " ")))
	if err != nil {
		t.Fatal(err)
	}
	return &object.Object{Resource: object.ResourceOf[T](), Name: name, JSON: data}
}

func storedNode(t *testing.T, name string) *object.Object {
	const format = `{metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s}},
		status: {allocatable: {cpu: 4, memory: 4Gi, pods: 10}}}`
	return stored[corev1.Node](t, name, fmt.Sprintf(format, name))
}

func storedPod(t *testing.T, name, manifest string) *object.Object {
	o := stored[corev1.Pod](t, name, manifest)
	pod := object.As[corev1.Pod](o)
	o.Labels = pod.Labels
	o.Node = pod.Spec.NodeName
	return o
}
