package kubectl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/kubectl/pkg/cmd/wait"

	"oplab/sim/shell/internal/command"
)

// waitCommand uses upstream's conditions and messages, but waits on the cluster's clock.
func waitCommand(k *client) *cobra.Command {
	flags := wait.NewWaitFlags(k.factory, k.streams)
	cmd := withoutFlags(wait.NewCmdWait(k.factory, k.streams))
	flags.AddFlags(cmd)
	return withRun(cmd, func(cmd *cobra.Command, args []string) error {
		options, err := flags.ToOptions(args)
		if err != nil {
			return err
		}
		deadline := command.Deadline(k.Clock, options.Timeout)
		isCreate := func(condition string) bool { return strings.EqualFold(condition, "create") }
		if slices.ContainsFunc(options.ForCondition, isCreate) {
			if err := k.poll(deadline, func() (bool, error) { return exists(options) }); err != nil {
				return err
			}
			options.ForCondition = slices.DeleteFunc(options.ForCondition, isCreate)
		}
		// With no timeout, upstream checks each condition once.
		if options.Timeout != 0 {
			options.Timeout = 0
			for i, condition := range options.ConditionFn {
				options.ConditionFn[i] = repeatUntil(k, deadline, condition)
			}
		}
		return options.RunWaitContext(cmd.Context())
	})
}

func exists(options *wait.WaitOptions) (found bool, err error) {
	err = options.ResourceFinder.Do().Visit(func(*resource.Info, error) error {
		found = true
		return nil
	})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return found, err
}

// repeatUntil returns a condition that repeats check until it is met or the deadline is reached.
func repeatUntil(k *client, deadline time.Time, check wait.ConditionFunc) wait.ConditionFunc {
	return func(
		ctx context.Context, info *resource.Info, options *wait.WaitOptions,
	) (obj runtime.Object, met bool, err error) {
		err = k.poll(deadline, func() (bool, error) {
			var err error
			obj, met, err = check(ctx, info, options)
			if err != nil && strings.HasPrefix(err.Error(), "condition not met") {
				return false, nil
			}
			return met, err
		})
		if errors.Is(err, command.ErrTimeout) {
			err = fmt.Errorf("%w on %s/%s", err, info.Mapping.Resource.Resource, info.Name)
		}
		return obj, met, err
	}
}
