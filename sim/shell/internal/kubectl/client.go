package kubectl

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/cli-runtime/pkg/genericiooptions"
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
	// stdin is what upstream reads for "-", which may be swapped for a file.
	stdin     struct{ io.Reader }
	verbosity int
}

func newClient(ctx context.Context, c *command.Call) *client {
	k := &client{Call: c, Connection: connect.New(c, "kubectl"), ctx: ctx}
	k.stdin.Reader = c.Stdin
	k.streams = genericiooptions.IOStreams{In: &k.stdin, Out: k.manifests.naming(c.Stdout), ErrOut: k.manifests.naming(c.Stderr)}
	k.factory = k.Factory()
	return k
}

func (k *client) close() {
	k.manifests.close()
	forgetFlags()
}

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
