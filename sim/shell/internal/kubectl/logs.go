package kubectl

import (
	"context"
	"errors"
	"io"
	"sort"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/kubectl/pkg/cmd/logs"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/cmd/util/podcmd"
	"k8s.io/kubectl/pkg/polymorphichelpers"
	"k8s.io/kubectl/pkg/util/podutils"

	"oplab/sim/shell/internal/command"
)

// logsCommand chooses the pod and the container itself, because upstream waits for them on the wall
// clock and prints its choice on the process's own standard error.
func logsCommand(k *client) *cobra.Command {
	o := logs.NewLogsOptions(k.streams)
	cmd := withoutFlags(logs.NewCmdLogs(k.factory, k.streams))
	o.AddFlags(cmd)
	return withRun(cmd, func(cmd *cobra.Command, args []string) error {
		cmdutil.CheckErr(o.Complete(k.factory, cmd, args))
		cmdutil.CheckErr(o.Validate())
		deadline := command.Deadline(k.Clock, o.GetPodTimeout)
		cmdutil.CheckErr(choosePod(k, o, deadline))
		if pod, single := o.Object.(*corev1.Pod); single && o.Container == "" && !o.AllContainers {
			container, err := podcmd.FindOrDefaultContainerByName(pod, "", false, k.streams.ErrOut)
			cmdutil.CheckErr(err)
			o.Options.(*corev1.PodLogOptions).Container = container.Name
		}
		if o.Follow && !o.IgnoreLogErrors {
			o.ConsumeRequestFn = followWhenStarted(k, deadline)
		}
		return o.RunLogsContext(k.ctx)
	})
}

// choosePod replaces a workload with the one of its pods that upstream prefers.
func choosePod(k *client, o *logs.LogsOptions, deadline time.Time) error {
	if _, _, err := polymorphichelpers.SelectorsForObject(o.Object); err != nil {
		return nil //nolint:nilerr // The object is already a pod, or else upstream reports the error.
	}
	pods, err := podsOf(k, o.Object, deadline)
	if err != nil || o.AllPods {
		return err
	}
	o.Object = pods[0]
	if len(pods) > 1 {
		k.printError("Found %d pods, using pod/%s", len(pods), pods[0].Name)
	}
	return nil
}

// podsOf waits until a workload has pods, and returns them with the healthiest first.
func podsOf(k *client, workload runtime.Object, deadline time.Time) (pods []*corev1.Pod, err error) {
	namespace, selector, err := polymorphichelpers.SelectorsForObject(workload)
	if err != nil {
		return nil, err
	}
	api, err := k.factory.KubernetesClientSet()
	if err != nil {
		return nil, err
	}
	err = k.poll(deadline, func() (bool, error) {
		list, err := api.CoreV1().Pods(namespace).List(k.ctx, metav1.ListOptions{LabelSelector: selector.String()})
		for i := 0; err == nil && i < len(list.Items); i++ {
			pods = append(pods, &list.Items[i])
		}
		return len(pods) > 0, err
	})
	sort.Sort(podutils.ByLogging(pods))
	return pods, err
}

// followWhenStarted retries the request for a log every second until the container has started.
func followWhenStarted(k *client, deadline time.Time) func(context.Context, rest.ResponseWrapper, io.Writer) error {
	return func(ctx context.Context, request rest.ResponseWrapper, out io.Writer) error {
		for {
			err := logs.DefaultConsumeRequest(ctx, request, out)
			if _, refused := errors.AsType[*apierrors.StatusError](err); !refused {
				return unlessCancelled(k, err)
			}
			if !k.Clock.Now().Before(deadline) {
				return errors.New(err.Error()) // Upstream would keep retrying if this were a StatusError.
			}
			k.printError("%v", err)
			if command.Sleep(k.ctx, k.Clock, time.Second) != nil {
				return nil
			}
		}
	}
}

// unlessCancelled drops an error that was caused by Ctrl-C or a timeout.
func unlessCancelled(k *client, err error) error {
	if k.ctx.Err() != nil {
		return nil
	}
	return err
}
