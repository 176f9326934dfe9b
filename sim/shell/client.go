package shell

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/validation"

	"oplab/internal/observe"
)

// client is one kubectl command's connection to the cluster, in place of a kubeconfig.
type client struct {
	call
	factory   cmdutil.Factory
	streams   genericiooptions.IOStreams
	manifests *manifests

	namespace string
	as        rest.ImpersonationConfig
	// wrap, if set, sees every request.
	wrap      func(http.RoundTripper) http.RoundTripper
	warnings  rest.WarningHandler
	discovery discovery.CachedDiscoveryInterface
	mapper    meta.RESTMapper
}

func newClient(c call) *client {
	k := &client{call: c, manifests: &manifests{call: c}}
	k.streams = genericiooptions.IOStreams{In: strings.NewReader(""), Out: k.manifests.naming(c.Stdout), ErrOut: k.manifests.naming(c.Stderr)}
	k.warnings = rest.NewWarningWriter(k.streams.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
	k.factory = factory{cmdutil.NewFactory(cmdutil.NewMatchVersionFlags(k)), k}
	return k
}

func (k *client) ToRESTConfig() (*rest.Config, error) {
	config := k.cluster.Config()
	config.UserAgent, config.Impersonate, config.WarningHandler, config.WrapTransport = "kubectl", k.as, k.warnings, k.wrap
	return config, nil
}

func (k *client) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	if k.discovery == nil {
		config, _ := k.ToRESTConfig()
		direct, err := discovery.NewDiscoveryClientForConfig(config)
		if err != nil {
			return nil, err
		}
		k.discovery = memory.NewMemCacheClient(direct)
	}
	return k.discovery, nil
}

func (k *client) ToRESTMapper() (meta.RESTMapper, error) {
	if k.mapper == nil {
		known, err := k.ToDiscoveryClient()
		if err != nil {
			return nil, err
		}
		k.mapper = restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(known), known, k.warn)
	}
	return k.mapper, nil
}

func (k *client) warn(message string) {
	printers.NewWarningPrinter(k.streams.ErrOut, printers.WarningPrinterOptions{}).Print(message)
}

func (k *client) ToRawKubeConfigLoader() clientcmd.ClientConfig { return kubeconfig{k} }

type kubeconfig struct{ k *client }

func (c kubeconfig) RawConfig() (clientcmdapi.Config, error) { return clientcmdapi.Config{}, nil }
func (c kubeconfig) ClientConfig() (*rest.Config, error)     { return c.k.ToRESTConfig() }
func (c kubeconfig) ConfigAccess() clientcmd.ConfigAccess    { return nil }
func (c kubeconfig) Namespace() (string, bool, error) {
	return cmp.Or(c.k.namespace, metav1.NamespaceDefault), c.k.namespace != "", nil
}

// factory leaves validation to the server, as kubectl does once OpenAPI has told it that it can.
type factory struct {
	cmdutil.Factory
	k *client
}

func (f factory) Validator(string) (validation.Schema, error) { return f, nil }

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
	if len(missing) > 0 || f.k.hooks.Offered == nil {
		return utilerrors.NewAggregate(missing)
	}

	mapper, err := f.ToRESTMapper()
	if err != nil {
		return err
	}
	kind := manifest.GroupVersionKind()
	_, err = mapper.RESTMapping(kind.GroupKind(), kind.Version)
	f.k.hooks.Offered(observe.Manifest{
		Kind: kind, Name: manifest.Name, Namespace: cmp.Or(manifest.Namespace, f.k.namespace, metav1.NamespaceDefault),
		Unknown: meta.IsNoMatchError(err),
	})
	return nil
}
