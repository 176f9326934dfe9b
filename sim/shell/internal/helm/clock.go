package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"

	"oplab/sim/shell/internal/command"
)

// stampingDriver stores releases with the cluster's time wherever Helm has set the wall clock's time.
type stampingDriver struct {
	driver.Driver
	h *helm
}

func (d stampingDriver) Create(key string, r release.Releaser) error {
	return d.Driver.Create(key, d.h.stamped(r))
}

// Update skips the updates that Helm makes before each hook of a pending release.
// Each would compress the whole chart, and the final update overwrites them all.
func (d stampingDriver) Update(key string, r release.Releaser) error {
	stamped := d.h.stamped(r)
	if stamped.Info.Status.IsPending() {
		return nil
	}
	return d.Driver.Update(key, stamped)
}

// stamped replaces a release's wall clock times with the cluster's time, in place, and returns the release.
// It recognizes those times by their monotonic reading, which only a time from time.Now has.
func (h *helm) stamped(releaser release.Releaser) *releasev1.Release {
	r, _ := releaser.(*releasev1.Release)
	if r == nil || r.Info == nil {
		return r
	}
	times := []*time.Time{&r.Info.FirstDeployed, &r.Info.LastDeployed, &r.Info.Deleted}
	for _, hook := range r.Hooks {
		times = append(times, &hook.LastRun.StartedAt, &hook.LastRun.CompletedAt)
	}
	for _, t := range times {
		if t.String() != t.Round(0).String() { // Equal would ignore the reading.
			*t = h.Clock.Now().Round(0).UTC()
		}
	}
	return r
}

// waitingClient is Helm's client, except that it waits on the cluster's clock.
type waitingClient struct {
	kube.Interface
	h *helm
}

func (c waitingClient) GetWaiter(strategy kube.WaitStrategy) (kube.Waiter, error) {
	return waiter{c.h, strategy == kube.HookOnlyStrategy}, nil
}

// waiter gives the same results and messages as Helm's own waiter, which gets them from kstatus.
type waiter struct {
	h         *helm
	hooksOnly bool
}

// A statusFunc computes the status of an object.
type statusFunc func(*unstructured.Unstructured) (*status.Result, error)

func (w waiter) WatchUntilReady(resources kube.ResourceList, timeout time.Duration) error {
	return w.await(resources, timeout, status.CurrentStatus, hookFinished)
}

func (w waiter) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return w.unlessHooksOnly(resources, timeout, status.CurrentStatus, ready)
}

func (w waiter) WaitWithJobs(resources kube.ResourceList, timeout time.Duration) error {
	return w.unlessHooksOnly(resources, timeout, status.CurrentStatus, readyWithJobs)
}

func (w waiter) WaitForDelete(resources kube.ResourceList, timeout time.Duration) error {
	return w.unlessHooksOnly(resources, timeout, status.NotFoundStatus, status.Compute)
}

func (w waiter) unlessHooksOnly(
	resources kube.ResourceList,
	timeout time.Duration,
	want status.Status,
	statusOf statusFunc,
) error {
	if w.hooksOnly {
		return nil
	}
	return w.await(resources, timeout, want, statusOf)
}

// await waits until each resource has the wanted status or has failed.
func (w waiter) await(
	resources kube.ResourceList,
	timeout time.Duration,
	want status.Status,
	statusOf statusFunc,
) error {
	problem := "not ready"
	if want == status.NotFoundStatus {
		problem = "still exists"
	}
	var problems []error
	deadline := w.h.Clock.Now().Add(cmp.Or(timeout, kube.DefaultStatusWatcherTimeout))
	err := command.Poll(w.h.ctx, w.h.Clock, deadline, func() (bool, error) {
		problems = nil
		settled := true
		for _, info := range resources {
			result := &status.Result{Status: status.NotFoundStatus, Message: "Resource not found"}
			object, err := resource.NewHelper(info.Client, info.Mapping).Get(info.Namespace, info.Name)
			if err == nil {
				result, err = statusOf(object.(*unstructured.Unstructured))
			}
			if err != nil && !apierrors.IsNotFound(err) {
				return false, err
			}
			if result.Status != want {
				settled = settled && result.Status == status.FailedStatus && want == status.CurrentStatus
				kind := info.Mapping.GroupVersionKind.Kind
				problems = append(problems, fmt.Errorf("resource %s/%s/%s %s. status: %s, message: %s",
					kind, info.Namespace, info.Name, problem, result.Status, result.Message))
			}
		}
		return settled, nil
	})
	if errors.Is(err, command.ErrTimeout) {
		err = context.DeadlineExceeded
	}
	return errors.Join(append(problems, err)...)
}

func hookFinished(u *unstructured.Unstructured) (*status.Result, error) {
	switch u.GetKind() {
	case "Job":
		return jobFinished(u)
	case "Pod":
		return podFinished(u), nil
	}
	return &status.Result{Status: status.CurrentStatus}, nil
}

func readyWithJobs(u *unstructured.Unstructured) (*status.Result, error) {
	if u.GetKind() == "Job" {
		return jobFinished(u)
	}
	return ready(u)
}

func ready(u *unstructured.Unstructured) (*status.Result, error) {
	if paused, _, _ := unstructured.NestedBool(u.Object, "spec", "paused"); paused && u.GetKind() == "Deployment" {
		return &status.Result{Status: status.CurrentStatus}, nil
	}
	return status.Compute(u)
}

// jobFinished is stricter than kstatus, for which a Job that has started is ready.
func jobFinished(job *unstructured.Unstructured) (*status.Result, error) {
	result, err := status.Compute(job)
	_, completed, _ := unstructured.NestedString(job.Object, "status", "completionTime")
	if err == nil && !completed && result.Status != status.FailedStatus {
		return &status.Result{Status: status.InProgressStatus, Message: "Job in progress"}, nil
	}
	return result, err
}

func podFinished(pod *unstructured.Unstructured) *status.Result {
	switch phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase"); phase {
	case "Succeeded":
		return &status.Result{Status: status.CurrentStatus}
	case "Failed":
		return &status.Result{Status: status.FailedStatus, Message: "pod " + pod.GetName() + " failed"}
	}
	return &status.Result{Status: status.InProgressStatus, Message: "Pod in progress"}
}
