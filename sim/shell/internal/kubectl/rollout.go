package kubectl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/kubectl/pkg/cmd/rollout"
	"k8s.io/kubectl/pkg/cmd/scale"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/polymorphichelpers"

	"oplab/sim/shell/internal/command"
)

func rolloutCommand(k *client) *cobra.Command {
	k.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if body := peek(&r.Body); bytes.Contains(body, []byte(restartMark)) {
			now := k.Clock.Now().UTC().Format(time.RFC3339)
			r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(restartMark), []byte(now))))
		}
		return next.RoundTrip(r)
	})
	cmd := rollout.NewCmdRollout("kubectl", k.factory, k.streams)
	replace(cmd, "status", func(status *cobra.Command) *cobra.Command {
		return withRun(status, func(cmd *cobra.Command, args []string) error { return rolloutStatus(k, cmd, args) })
	})
	return cmd
}

// restartMark replaces the wall clock time that upstream writes for rollout restart.
// When the patch is sent, rolloutCommand replaces the mark with the cluster's time.
const restartMark = "oplab-time-of-restart"

var restartedAt = regexp.MustCompile(`("kubectl\.kubernetes\.io/restartedAt":")[^"]*`)

func markRestart(restart polymorphichelpers.ObjectRestarterFunc) polymorphichelpers.ObjectRestarterFunc {
	return func(obj runtime.Object) ([]byte, error) {
		restarted, err := restart(obj)
		return restartedAt.ReplaceAll(restarted, []byte("${1}"+restartMark)), err
	}
}

// rolloutStatus gives upstream's results and messages, but waits on the cluster's clock.
func rolloutStatus(k *client, cmd *cobra.Command, args []string) error {
	files := &resource.FilenameOptions{Filenames: cmdutil.GetFlagStringSlice(cmd, "filename")}
	if len(args)+len(files.Filenames) == 0 {
		return errors.New("required resource not specified")
	}
	deadline := command.Deadline(k.Clock, cmdutil.GetFlagDuration(cmd, "timeout"))
	result := k.find(files, args).LabelSelectorParam(cmdutil.GetFlagString(cmd, "selector")).Do()
	found := false
	err := result.Visit(func(info *resource.Info, _ error) error {
		found = true
		return followRollout(k, cmd, deadline, info)
	})
	if err == nil && !found {
		k.printError("No resources found in %s namespace.", k.CurrentNamespace())
	}
	return err
}

func followRollout(k *client, cmd *cobra.Command, deadline time.Time, info *resource.Info) error {
	viewer, err := polymorphichelpers.StatusViewerFn(info.ResourceMapping())
	if err != nil {
		return err
	}
	var printed string
	return k.poll(deadline, func() (bool, error) {
		if err := info.Get(); apierrors.IsNotFound(err) {
			return false, errors.New("object has been deleted")
		} else if err != nil {
			return false, err
		}
		status, done, err := viewer.Status(info.Object.(runtime.Unstructured), cmdutil.GetFlagInt64(cmd, "revision"))
		if err == nil && status != printed {
			printed = status
			_, err = io.WriteString(k.streams.Out, status)
		}
		return done || !cmdutil.GetFlagBool(cmd, "watch"), err
	})
}

// scaleCommand implements --timeout on the cluster's clock. It waits before upstream gets the response to its update.
func scaleCommand(k *client) *cobra.Command {
	var timeout time.Duration
	k.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err != nil || timeout <= 0 {
			return response, err
		}
		if r.Method != http.MethodGet && response.StatusCode == http.StatusOK && !r.URL.Query().Has("dryRun") {
			cmdutil.CheckErr(awaitReplicas(k, r.URL.Path, timeout))
		}
		return response, nil
	})
	cmd := scale.NewCmdScale(k.factory, k.streams)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		timeout = cmdutil.GetFlagDuration(cmd, "timeout")
		return cmd.Flags().Set("timeout", "0")
	}
	return cmd
}

func awaitReplicas(k *client, path string, timeout time.Duration) error {
	var current autoscalingv1.Scale
	if !strings.HasSuffix(path, "/scale") {
		return nil
	}
	err := k.poll(command.Deadline(k.Clock, timeout), func() (bool, error) {
		body, err := k.getRaw(path)
		current = autoscalingv1.Scale{}
		if err == nil {
			err = json.Unmarshal(body, &current)
		}
		return err == nil && current.Spec.Replicas == current.Status.Replicas, err
	})
	if errors.Is(err, command.ErrTimeout) {
		return fmt.Errorf("timed out waiting for %q to be synced", current.Name)
	}
	return err
}
