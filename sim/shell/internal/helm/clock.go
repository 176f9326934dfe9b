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

// stampingDriver stores releases with the cluster's time where Helm has put the wall's.
type stampingDriver struct {
	driver.Driver
	h *helm
}

func (d stampingDriver) Create(key string, r release.Releaser) error {
	return d.Driver.Create(key, d.h.stamped(r))
}

// Update skips the notes that Helm makes before each hook of a pending release. Each compresses the whole chart, and the outcome overwrites them all.
func (d stampingDriver) Update(key string, r release.Releaser) error {
	stamped := d.h.stamped(r)
	if stamped.Info.Status.IsPending() {
		return nil
	}
	return d.Driver.Update(key, stamped)
}

// stamped changes a release in place. Only a time that has just come from the wall clock has a monotonic reading.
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

// waitingClient is Helm's client with waits that are on the cluster's clock.
type waitingClient struct {
	kube.Interface
	h *helm
}

func (c waitingClient) GetWaiter(strategy kube.WaitStrategy) (kube.Waiter, error) {
	return waiter{c.h, strategy == kube.HookOnlyStrategy}, nil
}

// waiter keeps the verdicts and words of Helm's own, which come from kstatus.
type waiter struct {
	h         *helm
	hooksOnly bool
}

// A verdict says how far an object has come.
type verdict func(*unstructured.Unstructured) (*status.Result, error)

func (w waiter) WatchUntilReady(resources kube.ResourceList, timeout time.Duration) error {
	return w.await(resources, timeout, status.CurrentStatus, func(u *unstructured.Unstructured) (*status.Result, error) {
		switch u.GetKind() {
		case "Job":
			return jobFinished(u)
		case "Pod":
			return podFinished(u), nil
		}
		return &status.Result{Status: status.CurrentStatus}, nil
	})
}

func (w waiter) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return w.unlessHooksOnly(resources, timeout, status.CurrentStatus, ready)
}

func (w waiter) WaitWithJobs(resources kube.ResourceList, timeout time.Duration) error {
	return w.unlessHooksOnly(resources, timeout, status.CurrentStatus, func(u *unstructured.Unstructured) (*status.Result, error) {
		if u.GetKind() == "Job" {
			return jobFinished(u)
		}
		return ready(u)
	})
}

func (w waiter) WaitForDelete(resources kube.ResourceList, timeout time.Duration) error {
	return w.unlessHooksOnly(resources, timeout, status.NotFoundStatus, status.Compute)
}

func (w waiter) unlessHooksOnly(resources kube.ResourceList, timeout time.Duration, want status.Status, judge verdict) error {
	if w.hooksOnly {
		return nil
	}
	return w.await(resources, timeout, want, judge)
}

// await ends when each resource is as wanted or has failed.
func (w waiter) await(resources kube.ResourceList, timeout time.Duration, want status.Status, judge verdict) error {
	complaint := map[status.Status]string{status.CurrentStatus: "not ready", status.NotFoundStatus: "still exists"}[want]
	var problems []error
	err := command.Poll(w.h.ctx, w.h.Clock, w.h.Clock.Now().Add(cmp.Or(timeout, kube.DefaultStatusWatcherTimeout)), func() (settled bool, err error) {
		problems, settled = nil, true
		for _, info := range resources {
			result := &status.Result{Status: status.NotFoundStatus, Message: "Resource not found"}
			object, err := resource.NewHelper(info.Client, info.Mapping).Get(info.Namespace, info.Name)
			if err == nil {
				result, err = judge(object.(*unstructured.Unstructured))
			}
			if err != nil && !apierrors.IsNotFound(err) {
				return false, err
			}
			if result.Status != want {
				settled = settled && result.Status == status.FailedStatus && want == status.CurrentStatus
				problems = append(problems, fmt.Errorf("resource %s/%s/%s %s. status: %s, message: %s",
					info.Mapping.GroupVersionKind.Kind, info.Namespace, info.Name, complaint, result.Status, result.Message))
			}
		}
		return settled, nil
	})
	if errors.Is(err, command.ErrTimeout) {
		err = context.DeadlineExceeded
	}
	return errors.Join(append(problems, err)...)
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
	if _, completed, _ := unstructured.NestedString(job.Object, "status", "completionTime"); err == nil && !completed && result.Status != status.FailedStatus {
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
