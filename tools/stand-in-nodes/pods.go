package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/podstate"
)

// stopTime is about how long a pod takes to stop in the lab.
const stopTime = 1500 * time.Millisecond

// syncPods starts the node's new pods, and removes the pods that have had the time to stop.
func (k *kubelet) syncPods(ctx context.Context) error {
	pods, err := k.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + k.name})
	if err != nil {
		return err
	}
	var failures []error
	for _, pod := range pods.Items {
		client := k.client.CoreV1().Pods(pod.Namespace)
		switch {
		case pod.DeletionTimestamp != nil:
			grace := time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second
			if time.Since(pod.DeletionTimestamp.Add(-grace)) >= stopTime {
				options := metav1.NewPreconditionDeleteOptions(string(pod.UID))
				options.GracePeriodSeconds = new(int64(0))
				failures = append(failures, client.Delete(ctx, pod.Name, *options))
			}
		case pod.Status.Phase == corev1.PodPending:
			k.setRunning(&pod)
			_, err := client.UpdateStatus(ctx, &pod, metav1.UpdateOptions{})
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (k *kubelet) setRunning(pod *corev1.Pod) {
	now := metav1.Now()
	k.startedPods++
	status := &pod.Status
	status.Phase = corev1.PodRunning
	status.StartTime = &now
	status.HostIP = k.address()
	status.PodIP = fmt.Sprintf("10.244.%d.%d", k.index, 2+k.startedPods%250)
	conditions := []corev1.PodConditionType{
		corev1.PodInitialized,
		corev1.PodReady,
		corev1.ContainersReady,
		corev1.PodScheduled,
	}
	for _, kind := range conditions {
		podstate.SetCondition(pod, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue}, now)
	}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name:    container.Name,
			Image:   container.Image,
			Ready:   true,
			Started: new(true),
			State:   corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
		})
	}
}
