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

// deleteCommand runs upstream's without its wait, notes what it deleted, and waits on the cluster's clock.
func deleteCommand(k *client) *cobra.Command {
	var made []deletion
	k.onDeletion(func(d deletion) { made = append(made, d) })
	cmd := delete.NewCmdDelete(k.factory, k.streams)
	run := cmd.Run
	return instead(cmd, func(cmd *cobra.Command, args []string) error {
		waits := cmdutil.GetFlagBool(cmd, "wait") && !cmd.Flags().Changed("raw")
		cmdutil.CheckErr(cmd.Flags().Set("wait", "false"))
		if run(cmd, args); !waits {
			return nil
		}
		deadline := command.Deadline(k.Clock, cmdutil.GetFlagDuration(cmd, "timeout"))
		for _, d := range made {
			cmdutil.CheckErr(k.awaitDeletion(d, deadline))
		}
		return nil
	})
}

func replaceCommand(k *client) *cobra.Command {
	return k.deletingAtOnce(cmdreplace.NewCmdReplace(k.factory, k.streams))
}

// deletingAtOnce is for the commands that may delete an object and then poll on the wall clock.
// The answer to their deletion is held back until the object has gone, so the first poll is the last.
func (k *client) deletingAtOnce(cmd *cobra.Command) *cobra.Command {
	k.onDeletion(func(d deletion) {
		if cmdutil.GetFlagBool(cmd, "force") || cmdutil.GetFlagBool(cmd, "wait") {
			cmdutil.CheckErr(k.awaitDeletion(d, command.Deadline(k.Clock, cmdutil.GetFlagDuration(cmd, "timeout"))))
		}
	})
	return cmd
}

// deletion is an object that was still there when its deletion was answered.
type deletion struct {
	path string
	uid  types.UID
}

func (k *client) onDeletion(note func(deletion)) {
	k.intercept(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodDelete {
			return next.RoundTrip(r)
		}
		var options metav1.DeleteOptions
		_ = json.Unmarshal(peek(&r.Body), &options) // With no options, it is no dry run.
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

// awaitDeletion also ends when the object has been replaced by another of the same name.
func (k *client) awaitDeletion(d deletion, deadline time.Time) error {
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

// getRaw is for the lab's own polling, which -v does not show.
func (k *client) getRaw(path string) ([]byte, error) {
	known, err := k.ToDiscoveryClient()
	if err != nil {
		return nil, err
	}
	return known.RESTClient().Get().AbsPath(path).DoRaw(k.ctx)
}

func uidIn(body []byte) types.UID {
	var obj metav1.PartialObjectMetadata
	_ = json.Unmarshal(body, &obj) // A Status has no UID, and means that the object is gone.
	return obj.UID
}
