package kubectl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubectl/pkg/cmd/delete"
	cmdreplace "k8s.io/kubectl/pkg/cmd/replace"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"

	"oplab/sim/shell/internal/command"
)

// deleteCommand runs upstream's delete without its wait, records what was deleted, and waits on the cluster's clock.
func deleteCommand(k *client) *cobra.Command {
	var made []deletion
	onDeletion(k, func(d deletion) { made = append(made, d) })
	cmd := delete.NewCmdDelete(k.factory, k.streams)
	run := cmd.Run
	return withRun(cmd, func(cmd *cobra.Command, args []string) error {
		waits := cmdutil.GetFlagBool(cmd, "wait") && !cmd.Flags().Changed("raw")
		cmdutil.CheckErr(cmd.Flags().Set("wait", "false"))
		run(cmd, args)
		if !waits {
			return nil
		}
		deadline := command.Deadline(k.Clock, cmdutil.GetFlagDuration(cmd, "timeout"))
		for _, d := range made {
			cmdutil.CheckErr(awaitDeletion(k, d, deadline))
		}
		return nil
	})
}

func replaceCommand(k *client) *cobra.Command {
	return waitInDeletions(k, cmdreplace.NewCmdReplace(k.factory, k.streams))
}

// waitInDeletions is for the commands that may delete an object and then poll on the wall clock. It delays
// the response to each deletion until the object is gone, so that upstream's first poll succeeds.
func waitInDeletions(k *client, cmd *cobra.Command) *cobra.Command {
	onDeletion(k, func(d deletion) {
		if cmdutil.GetFlagBool(cmd, "force") || cmdutil.GetFlagBool(cmd, "wait") {
			deadline := command.Deadline(k.Clock, cmdutil.GetFlagDuration(cmd, "timeout"))
			cmdutil.CheckErr(awaitDeletion(k, d, deadline))
		}
	})
	return cmd
}

// deletion is an object that still existed when the API server responded to its deletion.
type deletion struct {
	path string
	uid  types.UID
}

func onDeletion(k *client, note func(deletion)) {
	k.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodDelete {
			return next.RoundTrip(r)
		}
		var options metav1.DeleteOptions
		_ = json.Unmarshal(peek(&r.Body), &options) // A request with no options is not a dry run.
		response, err := next.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		if uid := uidIn(peek(&response.Body)); uid != "" && len(options.DryRun) == 0 {
			note(deletion{r.URL.Path, uid})
		}
		return response, nil
	})
}

// peek returns a body that is in memory, and leaves it to be read again.
func peek(body *io.ReadCloser) []byte {
	if *body == nil {
		return nil
	}
	data, _ := io.ReadAll(*body)
	*body = io.NopCloser(bytes.NewReader(data))
	return data
}

// awaitDeletion waits until the object is gone, or has been replaced by another object with the same name.
func awaitDeletion(k *client, d deletion, deadline time.Time) error {
	err := k.poll(deadline, func() (bool, error) {
		body, err := k.getRaw(d.path)
		if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			return true, nil // kubectl does not wait for what it may not read.
		}
		return err == nil && uidIn(body) != d.uid, err
	})
	if errors.Is(err, command.ErrTimeout) {
		return fmt.Errorf("%w on %s/%s", err, path.Base(path.Dir(d.path)), path.Base(d.path))
	}
	return err
}

func uidIn(body []byte) types.UID {
	var obj metav1.PartialObjectMetadata
	_ = json.Unmarshal(body, &obj) // A Status has no UID, and means that the object is gone.
	return obj.UID
}
