// Package connect gives kubectl and Helm the learner's cluster, in place of a kubeconfig on the host.
package connect

import (
	"cmp"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"oplab/sim/shell/internal/command"
)

// Connection is one command's connection to the cluster. It is a RESTClientGetter.
type Connection struct {
	// These are set by flags.
	Kubeconfig, Context, User, Token, Namespace string
	As                                          rest.ImpersonationConfig

	Agent    string
	Warnings rest.WarningHandler
	// Transport carries every request except discovery requests, whose answers a real kubectl caches on disk.
	Transport http.RoundTripper

	call   *command.Call
	config *clientcmdapi.Config

	served func() (*served, error)
}

// New returns a connection that sends agent as its User-Agent.
func New(call *command.Call, agent string) *Connection {
	c := &Connection{call: call, Agent: agent, Transport: call.API}
	c.Warnings = rest.NewWarningWriter(call.Stderr, rest.WarningWriterOptions{Deduplicate: true})
	c.served = sync.OnceValues(c.discover)
	return c
}

// RoundTripper lets a function be a transport.
type RoundTripper func(*http.Request) (*http.Response, error)

// RoundTrip implements [http.RoundTripper].
func (f RoundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// ToRESTConfig implements RESTClientGetter.
func (c *Connection) ToRESTConfig() (*rest.Config, error) {
	token, err := c.token()
	if err != nil {
		return nil, err
	}
	return &rest.Config{
		Host: Server, Transport: c.Transport, QPS: -1,
		BearerToken: token, Impersonate: c.As, UserAgent: c.Agent, WarningHandler: c.Warnings,
	}, nil
}

// ToDiscoveryClient implements RESTClientGetter.
func (c *Connection) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	known, err := c.served()
	if err != nil {
		return nil, err
	}
	return known.cache, nil
}

func (c *Connection) discover() (*served, error) {
	config, err := c.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config.Transport = c.call.API
	direct, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	return newServed(direct, c.Warn), nil
}

// ToRESTMapper implements RESTClientGetter.
func (c *Connection) ToRESTMapper() (meta.RESTMapper, error) {
	known, err := c.served()
	if err != nil {
		return nil, err
	}
	return known, nil
}

// Warn prints a warning as kubectl does.
func (c *Connection) Warn(message string) {
	printers.NewWarningPrinter(c.call.Stderr, printers.WarningPrinterOptions{}).Print(message)
}

// ToRawKubeConfigLoader implements RESTClientGetter.
func (c *Connection) ToRawKubeConfigLoader() clientcmd.ClientConfig { return loader{c} }

// CurrentNamespace returns the namespace of the flag, or else of the context.
func (c *Connection) CurrentNamespace() string {
	namespace, _, _ := loader{c}.Namespace() // A bad kubeconfig fails the first request.
	return namespace
}

type loader struct{ c *Connection }

func (l loader) ClientConfig() (*rest.Config, error)  { return l.c.ToRESTConfig() }
func (l loader) ConfigAccess() clientcmd.ConfigAccess { return l.c }

func (l loader) RawConfig() (clientcmdapi.Config, error) {
	config, err := l.c.GetStartingConfig()
	if err != nil {
		return clientcmdapi.Config{}, err
	}
	return *config, nil
}

func (l loader) Namespace() (namespace string, explicit bool, err error) {
	context, err := l.c.current()
	if err != nil {
		return cmp.Or(l.c.Namespace, metav1.NamespaceDefault), false, err
	}
	return cmp.Or(l.c.Namespace, context.Namespace, metav1.NamespaceDefault), l.c.Namespace != "", nil
}
