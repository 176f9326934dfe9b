package kubectl

import (
	"context"
	"errors"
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

// evictionRetry is how long kubectl leaves a pod that a budget protects before it asks again.
const evictionRetry = 5 * time.Second

// drainCommand keeps upstream's cordon, choice of pods and words. It evicts them in order,
// not all at once, and waits on the cluster's clock.
func drainCommand(k *client) *cobra.Command {
	cmd := cmddrain.NewCmdDrain(k.factory, k.streams)
	whole := cmd.Run
	return instead(cmd, func(cmd *cobra.Command, args []string) (err error) {
		selector := valueOf(cmd, "selector")
		if strategy, err := cmdutil.GetDryRunStrategy(cmd); err != nil || strategy != cmdutil.DryRunNone || (len(args) == 0) == (selector == "") {
			whole(cmd, args) // It has nothing to wait for.
			return nil
		}
		if selector != "" {
			nodes, err := k.find(&resource.FilenameOptions{}, []string{"nodes"}).LabelSelectorParam(selector).Do().Infos()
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
			Ctx: k.ctx, Out: k.streams.Out, ErrOut: k.streams.ErrOut, Force: cmdutil.GetFlagBool(cmd, "force"),
			IgnoreAllDaemonSets: cmdutil.GetFlagBool(cmd, "ignore-daemonsets"), DeleteEmptyDirData: cmdutil.GetFlagBool(cmd, "delete-emptydir-data"),
			GracePeriodSeconds: cmdutil.GetFlagInt(cmd, "grace-period"), Timeout: cmdutil.GetFlagDuration(cmd, "timeout"),
			PodSelector: cmdutil.GetFlagString(cmd, "pod-selector"), DisableEviction: cmdutil.GetFlagBool(cmd, "disable-eviction"),
		}
		if helper.Client, err = k.factory.KubernetesClientSet(); err != nil {
			return err
		}
		var pending []string
		var failures []error
		for _, arg := range args {
			node := arg[strings.LastIndex(arg, "/")+1:]
			if err := k.drain(k.ctx, helper, node); err != nil {
				k.complain("error: unable to drain node %q due to error: %s, continuing command...", node, err)
				pending, failures = append(pending, node), append(failures, err)
			} else {
				k.say("node/%s drained", node)
			}
		}
		if len(pending) > 0 {
			k.complain("There are pending nodes to be drained:\n %s", strings.Join(pending, "\n "))
		}
		return utilerrors.NewAggregate(failures)
	})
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
		k.Warn(warnings)
	}
	var pending []*eviction
	for _, pod := range list.Pods() {
		pending = append(pending, &eviction{pod: pod})
	}

	deadline := command.Deadline(k.Clock, helper.Timeout)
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
		case !k.Clock.Now().Before(deadline):
			pod := pending[0].pod
			err = fmt.Errorf("error when evicting pods/%q -n %q: global timeout reached: %v", pod.Name, pod.Namespace, helper.Timeout)
			return utilerrors.NewAggregate([]error{err})
		}
		if err := k.Clock.Wait(ctx, wake); err != nil {
			return err
		}
	}
}

// evict takes a pod one step further, and reports whether it is gone.
func (k *client) evict(ctx context.Context, helper *drain.Helper, e *eviction) (gone bool, err error) {
	pod, now := e.pod, k.Clock.Now()
	if !e.evicted {
		if now.Before(e.retry) {
			return false, nil
		}
		if helper.DisableEviction {
			err = helper.DeletePod(pod)
		} else {
			k.say("evicting pod %s/%s", pod.Namespace, pod.Name)
			err = helper.EvictPod(pod, policyv1.SchemeGroupVersion)
		}
		switch {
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
		k.say("pod/%s %s", pod.Name, map[bool]string{false: "evicted", true: "deleted"}[helper.DisableEviction])
		return true, nil
	}
	return false, err
}
