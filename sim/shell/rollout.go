package shell

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/kubectl/pkg/cmd/rollout"
	"k8s.io/kubectl/pkg/polymorphichelpers"
)

// rolloutCommand leaves out restart, which writes the wall clock into the object.
func rolloutCommand(k *client) *cobra.Command {
	cmd := &cobra.Command{Use: "rollout", Short: "Manage the rollout of a resource", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return cmd.Help()
	}}
	cmd.AddCommand(
		rolloutStatusCommand(k), rollout.NewCmdRolloutHistory(k.factory, k.streams), rollout.NewCmdRolloutUndo("kubectl", k.factory, k.streams),
		rollout.NewCmdRolloutPause(k.factory, k.streams), rollout.NewCmdRolloutResume(k.factory, k.streams),
	)
	return cmd
}

// rolloutStatusCommand keeps upstream's verdicts and words, and waits on the cluster's clock.
func rolloutStatusCommand(k *client) *cobra.Command {
	cmd := &cobra.Command{Use: "status (TYPE NAME | TYPE/NAME)", Short: "Show the status of the rollout"}
	timeout := cmd.Flags().Duration("timeout", 0, "How long to wait; zero means no limit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		namespace, _, _ := k.ToRawKubeConfigLoader().Namespace()
		deadline := k.clock.deadline(*timeout)
		return k.factory.NewBuilder().Unstructured().NamespaceParam(namespace).DefaultNamespace().
			ResourceTypeOrNameArgs(true, args...).Latest().Flatten().Do().
			Visit(func(info *resource.Info, err error) error {
				if err != nil {
					return err
				}
				return k.followRollout(cmd.Context(), deadline, info)
			})
	}
	return cmd
}

func (k *client) followRollout(ctx context.Context, deadline time.Time, info *resource.Info) error {
	viewer, err := polymorphichelpers.StatusViewerFn(info.ResourceMapping())
	if err != nil {
		return err
	}
	var printed string
	return k.clock.poll(ctx, deadline, func() (bool, error) {
		if err := info.Get(); apierrors.IsNotFound(err) {
			return false, errors.New("object has been deleted")
		} else if err != nil {
			return false, err
		}
		status, done, err := viewer.Status(info.Object.(runtime.Unstructured), 0)
		if err == nil && status != printed {
			printed = status
			_, err = io.WriteString(k.streams.Out, status)
		}
		return done, err
	})
}
