package kubectl

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/cli-runtime/pkg/resource"
	cmddrain "k8s.io/kubectl/pkg/cmd/drain"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/drain"

	"oplab/sim/shell/internal/command"
)

// evictionRetry is how long kubectl waits before it retries an eviction that a PodDisruptionBudget has refused.
const evictionRetry = 5 * time.Second

// drainCommand uses upstream's cordon, choice of pods and messages. It evicts the pods in order instead of
// concurrently, and waits on the cluster's clock.
func drainCommand(k *client) *cobra.Command {
	cmd := cmddrain.NewCmdDrain(k.factory, k.streams)
	upstreamRun := cmd.Run
	return withRun(cmd, func(cmd *cobra.Command, args []string) (err error) {
		selector := valueOf(cmd, "selector")
		strategy, err := cmdutil.GetDryRunStrategy(cmd)
		badUsage := err != nil || (len(args) == 0) == (selector == "")
		if badUsage || strategy != cmdutil.DryRunNone {
			upstreamRun(cmd, args) // Upstream does not wait in these cases.
			return nil
		}
		if selector != "" {
			builder := k.find(&resource.FilenameOptions{}, []string{"nodes"})
			nodes, err := builder.LabelSelectorParam(selector).Do().Infos()
			if err != nil || len(nodes) == 0 {
				return err
			}
			for _, node := range nodes {
				args = append(args, node.Name)
			}
		}
		cordon := cmddrain.NewCmdCordon(k.factory, k.streams)
		cordon.Run(cordon, args)
		helper := &drain.Helper{
			Ctx:                 k.ctx,
			Out:                 k.streams.Out,
			ErrOut:              k.streams.ErrOut,
			Force:               cmdutil.GetFlagBool(cmd, "force"),
			IgnoreAllDaemonSets: cmdutil.GetFlagBool(cmd, "ignore-daemonsets"),
			DeleteEmptyDirData:  cmdutil.GetFlagBool(cmd, "delete-emptydir-data"),
			GracePeriodSeconds:  cmdutil.GetFlagInt(cmd, "grace-period"),
			Timeout:             cmdutil.GetFlagDuration(cmd, "timeout"),
			PodSelector:         cmdutil.GetFlagString(cmd, "pod-selector"),
			DisableEviction:     cmdutil.GetFlagBool(cmd, "disable-eviction"),
		}
		if helper.Client, err = k.factory.KubernetesClientSet(); err != nil {
			return err
		}
		var pending []string
		var failures []error
		for _, arg := range args {
			node := arg[strings.LastIndex(arg, "/")+1:]
			if err := drainNode(k.ctx, k, helper, node); err != nil {
				k.printError("error: unable to drain node %q due to error: %s, continuing command...", node, err)
				pending = append(pending, node)
				failures = append(failures, err)
			} else {
				k.printLine("node/%s drained", node)
			}
		}
		if len(pending) > 0 {
			k.printError("There are pending nodes to be drained:\n %s", strings.Join(pending, "\n "))
		}
		return utilerrors.NewAggregate(failures)
	})
}

// eviction is a pod that is being removed from a node. Until the pod is evicted, retry is the time of the next attempt.
type eviction struct {
	pod     corev1.Pod
	evicted bool
	retry   time.Time
}

func drainNode(ctx context.Context, k *client, helper *drain.Helper, node string) error {
	list, errs := helper.GetPodsForDeletion(node)
	if errs != nil {
		return utilerrors.NewAggregate(errs)
	}
	if warnings := list.Warnings(); warnings != "" {
		k.Warn(warnings)
	}
	err := evictAll(ctx, k, helper, list.Pods())
	if err == nil {
		return nil
	}
	if left, _ := helper.GetPodsForDeletion(node); left != nil && len(left.Pods()) > 0 {
		k.printError("There are pending pods in node %q when an error occurred: %v", node, err)
		for _, pod := range left.Pods() {
			k.printError("pod/%s", pod.Name)
		}
	}
	return err
}

// evictAll returns when each pod is gone or has failed. As in upstream's evictPods, one failure stops no other pod.
func evictAll(ctx context.Context, k *client, helper *drain.Helper, pods []corev1.Pod) error {
	var pending []*eviction
	for _, pod := range pods {
		pending = append(pending, &eviction{pod: pod})
	}
	var failures []error
	deadline := command.Deadline(k.Clock, helper.Timeout)
	for {
		var wakes []time.Time
		pending = slices.DeleteFunc(pending, func(e *eviction) bool {
			gone, err := evict(ctx, k, helper, e, deadline)
			switch {
			case err != nil:
				failures = append(failures, err)
			case !gone && e.evicted:
				wakes = append(wakes, deadline)
			case !gone:
				wakes = append(wakes, e.retry)
			}
			return gone || err != nil
		})
		if len(pending) == 0 {
			return utilerrors.NewAggregate(failures)
		}
		if err := k.Clock.Wait(ctx, slices.MinFunc(wakes, time.Time.Compare)); err != nil {
			return err
		}
	}
}

// evict tries to evict a pod if an attempt is due, and reports whether the pod is gone.
func evict(ctx context.Context, k *client, helper *drain.Helper, e *eviction, deadline time.Time) (bool, error) {
	pod := e.pod
	now := k.Clock.Now()
	if !e.evicted {
		if now.Before(e.retry) {
			return false, nil
		}
		if !helper.DisableEviction {
			k.printLine("evicting pod %s/%s", pod.Namespace, pod.Name)
		}
		var err error
		switch {
		case !now.Before(deadline):
			err = fmt.Errorf("global timeout reached: %v", helper.Timeout)
		case helper.DisableEviction:
			err = helper.DeletePod(pod)
		default:
			err = helper.EvictPod(pod, policyv1.SchemeGroupVersion)
		}
		switch {
		case apierrors.IsNotFound(err):
			return true, nil
		case apierrors.IsTooManyRequests(err):
			k.printError("error when evicting pods/%q -n %q (will retry after %v): %v",
				pod.Name, pod.Namespace, evictionRetry, err)
			e.retry = now.Add(evictionRetry)
			return false, nil
		case err != nil:
			return false, fmt.Errorf("error when evicting pods/%q -n %q: %w", pod.Name, pod.Namespace, err)
		}
		e.evicted = true
	}
	current, err := helper.Client.CoreV1().Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && current.UID != pod.UID {
		verb := "evicted"
		if helper.DisableEviction {
			verb = "deleted"
		}
		k.printLine("pod/%s %s", pod.Name, verb)
		return true, nil
	}
	if err == nil && !now.Before(deadline) {
		err = context.DeadlineExceeded
	}
	if err != nil {
		err = fmt.Errorf("error when waiting for pod %q in namespace %q to terminate: %w", pod.Name, pod.Namespace, err)
	}
	return false, err
}
