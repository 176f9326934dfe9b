package kubectl

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/validation"

	"oplab/internal/observe"
	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/connect"
)

// client is one run of kubectl.
type client struct {
	*command.Call
	*connect.Connection
	ctx       context.Context
	factory   cmdutil.Factory
	streams   genericiooptions.IOStreams
	manifests manifests
	// stdin is what upstream reads for "-", which may be swapped for a file.
	stdin     struct{ io.Reader }
	verbosity int
}

func newClient(ctx context.Context, c *command.Call) *client {
	k := &client{Call: c, Connection: connect.New(c, "kubectl"), ctx: ctx}
	k.stdin.Reader = c.Stdin
	k.streams = genericiooptions.IOStreams{In: &k.stdin, Out: k.manifests.naming(c.Stdout), ErrOut: k.manifests.naming(c.Stderr)}
	k.factory = factory{cmdutil.NewFactory(cmdutil.NewMatchVersionFlags(k)), k}
	return k
}

func (k *client) close() { k.manifests.close() }

// intercept puts a function in front of the transport. It must come before the command makes a client.
func (k *client) intercept(handle func(r *http.Request, next http.RoundTripper) (*http.Response, error)) {
	next := k.Transport
	k.Transport = connect.RoundTripper(func(r *http.Request) (*http.Response, error) { return handle(r, next) })
}

// poll asks done after each thing that happens in the cluster, until the deadline.
func (k *client) poll(deadline time.Time, done func() (bool, error)) error {
	return command.Poll(k.ctx, k.Clock, deadline, done)
}

func (k *client) say(format string, args ...any) {
	_, _ = fmt.Fprintf(k.streams.Out, format+"\n", args...)
}

func (k *client) complain(format string, args ...any) {
	_, _ = fmt.Fprintf(k.streams.ErrOut, format+"\n", args...)
}

// factory leaves validation to the server, as kubectl does once OpenAPI has told it that it can.
type factory struct {
	cmdutil.Factory
	k *client
}

func (f factory) Validator(directive string) (validation.Schema, error) {
	if directive == metav1.FieldValidationIgnore {
		return validation.NullSchema{}, nil
	}
	return f, nil
}

// ValidateBytes makes the one check that kubectl keeps for itself, and reports the manifest to a lesson.
func (f factory) ValidateBytes(data []byte) error {
	var manifest metav1.PartialObjectMetadata
	_ = json.Unmarshal(data, &manifest) // The server has the real words for a malformed one.
	var missing []error
	if manifest.APIVersion == "" {
		missing = append(missing, errors.New("apiVersion not set"))
	}
	if manifest.Kind == "" {
		missing = append(missing, errors.New("kind not set"))
	}
	if len(missing) > 0 {
		return utilerrors.NewAggregate(missing)
	}

	mapper, err := f.ToRESTMapper()
	if err != nil {
		return err
	}
	kind := manifest.GroupVersionKind()
	_, err = mapper.RESTMapping(kind.GroupKind(), kind.Version)
	f.k.Offered(observe.Manifest{
		Kind: kind, Name: manifest.Name, Namespace: cmp.Or(manifest.Namespace, f.k.CurrentNamespace()), Unknown: meta.IsNoMatchError(err),
	})
	return nil
}
