package web

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"oplab/internal/cluster/apitls"
	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

// kubeconfigName is the name of the cluster, the user and the context.
const kubeconfigName = "oplab"

// serveKubeconfig opens a new connection to the learner's cluster.
func (s *Server) serveKubeconfig(v *visit, session *live.Session) error {
	address, err := url.Parse(s.origin(v))
	if err != nil {
		return refusal{http.StatusBadRequest, "The address that this page was opened at cannot go in a kubeconfig."}
	}
	secret, ok := s.learners.Connect(session)
	if !ok {
		return notFound("This cluster cannot be connected to.")
	}
	if err := v.take(keyOfConnection(secret)); err != nil {
		return err
	}
	cluster, user := &api.Cluster{}, &api.AuthInfo{Token: secret}
	switch {
	case address.Scheme == "https":
	case s.isReachedDirectly(v.r):
		address.Scheme, address.Host = "https", net.JoinHostPort(address.Hostname(), httpPort(address))
		cluster.TLSServerName = apitls.ServerName
		if cluster.CertificateAuthorityData, err = apitls.Authority(); err != nil {
			return err
		}
	default:
		user = plainHTTPUser(secret)
	}
	cluster.Server = address.String() + apiRoot + "/" + store.Digest(secret)
	data, err := clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{kubeconfigName: cluster},
		AuthInfos:      map[string]*api.AuthInfo{kubeconfigName: user},
		Contexts:       map[string]*api.Context{kubeconfigName: {Cluster: kubeconfigName, AuthInfo: kubeconfigName}},
		CurrentContext: kubeconfigName,
	})
	if err == nil {
		sendDownload(v.w, "oplab.kubeconfig", data)
	}
	return err
}

// plainHTTPUser is the administrator for a server that TLS cannot reach.
//
// Over plain HTTP, client-go sends nothing of a user except whom to impersonate, so that carries the secret.
// It would drop a token from --token without a word. It refuses one beside a password, so the user has a password too.
func plainHTTPUser(secret string) *api.AuthInfo {
	return &api.AuthInfo{
		Username: kubeconfigName, Password: secret,
		Impersonate: nobodyElse, ImpersonateUserExtra: map[string][]string{secretExtra: {secret}},
	}
}

// isReachedDirectly reports whether a TLS handshake at the site's address would come to this process.
func (s *Server) isReachedDirectly(r *http.Request) bool {
	proxyHeaders := []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}
	proxied := slices.ContainsFunc(proxyHeaders, func(name string) bool { return r.Header.Get(name) != "" })
	if proxied || !r.ProtoAtLeast(1, 1) || !apitls.Enabled(r) || s.replica != nil {
		return false
	}
	if s.public.Host == "" {
		return true
	}
	return s.public.Path == "" && s.options.Addr != nil && httpPort(s.public) == strconv.Itoa(s.options.Addr.Port)
}

func httpPort(address *url.URL) string { return cmp.Or(address.Port(), "80") }
