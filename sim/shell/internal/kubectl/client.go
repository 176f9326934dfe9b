package kubectl

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/resource"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"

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
	// stdin is what upstream reads for "-". Its Reader may be replaced with the contents of a file.
	stdin     struct{ io.Reader }
	verbosity int
}

func newClient(ctx context.Context, c *command.Call) *client {
	k := &client{Call: c, Connection: connect.New(c, "kubectl"), ctx: ctx}
	k.stdin.Reader = c.Stdin
	k.streams = genericiooptions.IOStreams{
		In:     &k.stdin,
		Out:    k.manifests.naming(c.Stdout),
		ErrOut: k.manifests.naming(c.Stderr),
	}
	k.factory = k.Factory()
	return k
}

func (k *client) close() {
	k.manifests.close()
	forgetFlags()
}

// intercept puts a function in front of the transport. It must be called before the command creates an API client.
func (k *client) intercept(handle func(r *http.Request, next http.RoundTripper) (*http.Response, error)) {
	next := k.Transport
	k.Transport = connect.RoundTripper(func(r *http.Request) (*http.Response, error) { return handle(r, next) })
}

// poll calls done after each activity in the cluster, until done returns true or the deadline is reached.
func (k *client) poll(deadline time.Time, done func() (bool, error)) error {
	return command.Poll(k.ctx, k.Clock, deadline, done)
}

// find starts a search for the stored objects that a command's files and arguments name.
func (k *client) find(files *resource.FilenameOptions, args []string) *resource.Builder {
	return k.factory.NewBuilder().Unstructured().
		NamespaceParam(k.CurrentNamespace()).DefaultNamespace().
		FilenameParam(k.Namespace != "", files).ResourceTypeOrNameArgs(true, args...).
		ContinueOnError().Latest().Flatten()
}

// getRaw reads a path for this package's own polling. It bypasses the interceptors, so -v does not show the request.
func (k *client) getRaw(path string) ([]byte, error) {
	known, err := k.ToDiscoveryClient()
	if err != nil {
		return nil, err
	}
	return known.RESTClient().Get().AbsPath(path).DoRaw(k.ctx)
}

func (k *client) printLine(format string, args ...any) {
	_, _ = fmt.Fprintf(k.streams.Out, format+"\n", args...)
}

func (k *client) printError(format string, args ...any) {
	_, _ = fmt.Fprintf(k.streams.ErrOut, format+"\n", args...)
}
