package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	cmddrain "k8s.io/kubectl/pkg/cmd/drain"
	"k8s.io/kubectl/pkg/drain"
)

// evictionRetry is how long kubectl leaves a pod that a budget protects before it asks again.
const evictionRetry = 5 * time.Second

// drainCommand keeps upstream's cordon, choice of pods and words. It evicts them in order,
// not all at once, and waits on the cluster's clock.
func drainCommand(k *client) *cobra.Command {
	helper := &drain.Helper{Out: k.streams.Out, ErrOut: k.streams.ErrOut}
	cmd := &cobra.Command{Use: "drain NODE", Short: "Drain a node in preparation for maintenance", Args: cobra.ExactArgs(1)}
	flags := cmd.Flags()
	flags.BoolVar(&helper.Force, "force", false, "Also evict pods that no controller would replace")
	flags.BoolVar(&helper.IgnoreAllDaemonSets, "ignore-daemonsets", false, "Leave the pods of DaemonSets")
	flags.BoolVar(&helper.DeleteEmptyDirData, "delete-emptydir-data", false, "Also evict pods with emptyDir volumes")
	flags.IntVar(&helper.GracePeriodSeconds, "grace-period", -1, "Seconds for each pod to stop; negative means its own setting")
	flags.DurationVar(&helper.Timeout, "timeout", 0, "How long to wait; zero means no limit")
	flags.StringVar(&helper.PodSelector, "pod-selector", "", "Evict only the pods with these labels")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		cordon := cmddrain.NewCmdCordon(k.factory, k.streams)
		cordon.Run(cordon, args)
		helper.Ctx = cmd.Context()
		if helper.Client, err = k.factory.KubernetesClientSet(); err != nil {
			return err
		}
		node := args[0]
		if err := k.drain(cmd.Context(), helper, node); err != nil {
			k.complain("error: unable to drain node %q due to error: %s, continuing command...", node, err)
			k.complain("There are pending nodes to be drained:\n %s", node)
			return utilerrors.NewAggregate([]error{err})
		}
		k.say("node/%s drained", node)
		return nil
	}
	return cmd
}

// eviction is a pod on its way off a node. Until it is evicted, retry says when to ask next.
type eviction struct {
	pod     corev1.Pod
	evicted bool
	retry   time.Time
}

func (k *client) drain(ctx context.Context, helper *drain.Helper, node string) error {
	list, errs := helper.GetPodsForDeletion(node)
	if errs != nil {
		return utilerrors.NewAggregate(errs)
	}
	if warnings := list.Warnings(); warnings != "" {
		k.warn(warnings)
	}
	var pending []*eviction
	for _, pod := range list.Pods() {
		pending = append(pending, &eviction{pod: pod})
	}

	deadline := k.clock.deadline(helper.Timeout)
	for {
		var err error
		wake := deadline
		pending = slices.DeleteFunc(pending, func(e *eviction) bool {
			gone, failure := k.evict(ctx, helper, e)
			if err = errors.Join(err, failure); !e.evicted && e.retry.Before(wake) {
				wake = e.retry
			}
			return gone
		})
		switch {
		case err != nil || len(pending) == 0:
			return err
		case !k.cluster.Now().Before(deadline):
			pod := pending[0].pod
			err = fmt.Errorf("error when evicting pods/%q -n %q: global timeout reached: %v", pod.Name, pod.Namespace, helper.Timeout)
			return utilerrors.NewAggregate([]error{err})
		}
		if err := k.clock.wait(ctx, wake); err != nil {
			return err
		}
	}
}

// evict takes a pod one step further, and reports whether it is gone.
func (k *client) evict(ctx context.Context, helper *drain.Helper, e *eviction) (gone bool, err error) {
	pod, now := e.pod, k.cluster.Now()
	if !e.evicted {
		if now.Before(e.retry) {
			return false, nil
		}
		k.say("evicting pod %s/%s", pod.Namespace, pod.Name)
		switch err := helper.EvictPod(pod, policyv1.SchemeGroupVersion); {
		case apierrors.IsNotFound(err):
			return true, nil
		case apierrors.IsTooManyRequests(err):
			k.complain("error when evicting pods/%q -n %q (will retry after %v): %v", pod.Name, pod.Namespace, evictionRetry, err)
			e.retry = now.Add(evictionRetry)
			return false, nil
		case err != nil:
			return false, fmt.Errorf("error when evicting pods/%q -n %q: %w", pod.Name, pod.Namespace, err)
		}
		e.evicted = true
	}
	current, err := helper.Client.CoreV1().Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && current.UID != pod.UID {
		k.say("pod/%s evicted", pod.Name)
		return true, nil
	}
	return false, err
}

func (k *client) say(format string, args ...any) {
	_, _ = fmt.Fprintf(k.streams.Out, format+"\n", args...)
}

func (k *client) complain(format string, args ...any) {
	_, _ = fmt.Fprintf(k.streams.ErrOut, format+"\n", args...)
}
