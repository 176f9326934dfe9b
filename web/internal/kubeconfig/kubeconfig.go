// Package kubeconfig lets a learner's own kubectl, Helm or operator reach their cluster. It writes the kubeconfig,
// and relays the requests that are made with it.
package kubeconfig

import (
	"net"
	"net/url"
	"sync"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"oplab/internal/cluster/apitls"
	"oplab/web/internal/address"
	"oplab/web/internal/secrets"
	"oplab/web/internal/session"
)

// APIRoot is where the API of every connected cluster is. The digest of the connection's secret follows it, and says
// which cluster is meant. The digest alone gives no access.
const APIRoot = "/k8s"

// name is the name of the cluster, the user and the context.
const name = "oplab"

// Over plain HTTP, a kubeconfig impersonates placeholderUser, with the secret as an extra field. See [plainHTTPUser].
const (
	placeholderUser = "oplab-admin"
	secretExtra     = "oplab-secret"
	secretHeader    = transport.ImpersonateUserExtraHeaderPrefix + secretExtra
)

// Connections finds a connection by the digest of its secret. It is safe for concurrent use.
type Connections struct{ byDigest sync.Map }

// Add keeps a connection for as long as it is valid.
func (c *Connections) Add(connection *session.Connection) {
	digest := secrets.Digest(connection.Secret())
	if _, known := c.byDigest.LoadOrStore(digest, connection); !known {
		connection.AfterEnd(func() { c.byDigest.Delete(digest) })
	}
}

// Find returns nil unless a valid connection has the digest.
func (c *Connections) Find(digest string) *session.Connection {
	if found, known := c.byDigest.Load(digest); known && found.(*session.Connection).Valid() {
		return found.(*session.Connection)
	}
	return nil
}

// Write returns a kubeconfig for the site at an address. ownTLS says that this process would answer a TLS handshake
// at an http:// address, so that the kubeconfig can use https:// all the same.
func Write(site url.URL, secret string, ownTLS bool) ([]byte, error) {
	cluster, user := &api.Cluster{}, &api.AuthInfo{Token: secret}
	switch {
	case site.Scheme == "https":
	case ownTLS:
		authority, err := apitls.Authority()
		if err != nil {
			return nil, err
		}
		cluster.CertificateAuthorityData = authority
		cluster.TLSServerName = apitls.ServerName
		site.Host = net.JoinHostPort(site.Hostname(), address.HTTPPort(&site))
		site.Scheme = "https"
	default:
		user = plainHTTPUser(secret)
	}
	cluster.Server = site.String() + APIRoot + "/" + secrets.Digest(secret)
	return clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{name: cluster},
		AuthInfos:      map[string]*api.AuthInfo{name: user},
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
}

// plainHTTPUser is the administrator for a server that TLS cannot reach.
//
// Over plain HTTP, client-go sends nothing of a user except whom to impersonate, so that field carries the secret.
// It would silently drop a token from --token. It refuses a token beside a password, so the user has a password too.
func plainHTTPUser(secret string) *api.AuthInfo {
	return &api.AuthInfo{
		Username:             name,
		Password:             secret,
		Impersonate:          placeholderUser,
		ImpersonateUserExtra: map[string][]string{secretExtra: {secret}},
	}
}
