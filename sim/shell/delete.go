package shell

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubectl/pkg/cmd/delete"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
)

// deleteCommand runs upstream's without its wait, notes what it deleted, and waits on the cluster's clock.
func deleteCommand(k *client) *cobra.Command {
	deletions := &deletionLog{}
	k.wrap = func(next http.RoundTripper) http.RoundTripper {
		deletions.next = next
		return deletions
	}
	cmd := delete.NewCmdDelete(k.factory, k.streams)
	run := cmd.Run
	cmd.Run = func(cmd *cobra.Command, args []string) {
		waits := cmdutil.GetFlagBool(cmd, "wait") && !cmd.Flags().Changed("dry-run")
		cmdutil.CheckErr(cmd.Flags().Set("wait", "false"))
		run(cmd, args)
		if !waits {
			return
		}
		deadline := k.clock.deadline(cmdutil.GetFlagDuration(cmd, "timeout"))
		for _, d := range deletions.made {
			err := k.clock.poll(cmd.Context(), deadline, func() (bool, error) { return k.isGone(cmd.Context(), d) })
			if errors.Is(err, errTimeout) {
				err = fmt.Errorf("%w on %s/%s", err, path.Base(path.Dir(d.path)), path.Base(d.path))
			}
			cmdutil.CheckErr(err)
		}
	}
	return cmd
}

// deletion is an object that was still there when its deletion was answered.
type deletion struct {
	path string
	uid  types.UID
}

// isGone is also true of an object that has been replaced by another of the same name.
func (k *client) isGone(ctx context.Context, d deletion) (bool, error) {
	known, err := k.ToDiscoveryClient()
	if err != nil {
		return false, err
	}
	body, err := known.RESTClient().Get().AbsPath(d.path).DoRaw(ctx)
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return true, nil // kubectl does not wait for what it may not read.
	}
	return err == nil && uidIn(body) != d.uid, err
}

func uidIn(body []byte) types.UID {
	var obj metav1.PartialObjectMetadata
	_ = json.Unmarshal(body, &obj) // A Status has no UID, and means that the object is gone.
	return obj.UID
}

type deletionLog struct {
	next http.RoundTripper
	made []deletion
}

func (l *deletionLog) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := l.next.RoundTrip(r)
	if err != nil || r.Method != http.MethodDelete {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	if uid := uidIn(body); uid != "" {
		l.made = append(l.made, deletion{r.URL.Path, uid})
	}
	return response, err
}
