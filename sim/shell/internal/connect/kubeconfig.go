package connect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"oplab/internal/terminal/memfs"
)

const (
	// Server is the address of the learner's cluster.
	Server = "https://dev-control-plane:6443"
	// adminToken stands for the cluster's administrator. It gives access only to the learner's own cluster.
	adminToken = "dev-admin"

	// DefaultPath is where the kubeconfig is saved, once it has been changed.
	DefaultPath = memfs.Home + "/.kube/config"
)

// Path returns the kubeconfig that is in use, among the learner's files.
func (c *Connection) Path() string {
	first, _, _ := strings.Cut(c.call.Env["KUBECONFIG"], ":")
	return memfs.Abs(c.call.Dir, cmp.Or(c.Kubeconfig, first, DefaultPath))
}

// GetStartingConfig returns the kubeconfig. Every call returns the same pointer.
// If the default file is in use and does not exist, it returns the kubeconfig of a new cluster.
func (c *Connection) GetStartingConfig() (*clientcmdapi.Config, error) {
	if c.config != nil {
		return c.config, nil
	}
	data, err := c.call.Files.ReadFile(c.Path())
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.Path() == DefaultPath:
		c.config = &clientcmdapi.Config{
			CurrentContext: "dev",
			Clusters:       map[string]*clientcmdapi.Cluster{"dev": {Server: Server}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{"kubernetes-admin": {Token: adminToken}},
			Contexts:       map[string]*clientcmdapi.Context{"dev": {Cluster: "dev", AuthInfo: "kubernetes-admin"}},
		}
	case err == nil || errors.Is(err, fs.ErrNotExist):
		c.config, err = clientcmd.Load(data)
	}
	if c.config == nil {
		return nil, fmt.Errorf("error loading config file %q: %w", c.Path(), err)
	}
	return c.config, nil
}

// Save writes the kubeconfig, with the changes that have been made to it.
func (c *Connection) Save() error {
	data, err := clientcmd.Write(*c.config)
	if err == nil {
		err = cmp.Or(memfs.MkdirAll(c.call.Files, path.Dir(c.Path())), c.call.Files.WriteFile(c.Path(), data))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path(), err)
	}
	return nil
}

// The other methods of clientcmd.ConfigAccess name no file that upstream could lock or read on the host.

// GetLoadingPrecedence implements clientcmd.ConfigAccess.
func (c *Connection) GetLoadingPrecedence() []string { return nil }

// GetDefaultFilename implements clientcmd.ConfigAccess.
func (c *Connection) GetDefaultFilename() string { return c.Path() }

// IsExplicitFile implements clientcmd.ConfigAccess.
func (c *Connection) IsExplicitFile() bool { return false }

// GetExplicitFile implements clientcmd.ConfigAccess.
func (c *Connection) GetExplicitFile() string { return "" }

// current returns the context that the flags and the kubeconfig choose.
func (c *Connection) current() (*clientcmdapi.Context, error) {
	config, err := c.GetStartingConfig()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(c.Context, config.CurrentContext)
	switch context := config.Contexts[name]; {
	case context != nil:
		return context, nil
	case name == "":
		return nil, fmt.Errorf(
			"current-context is not set in %s; remove %s to get the lab's own back", c.Path(), DefaultPath)
	}
	return nil, fmt.Errorf("context %q does not exist", name)
}

// token returns the bearer token to send, which is empty for the administrator.
// It reads only the server's address and the token, because certificates and plugins would use the host's files.
func (c *Connection) token() (string, error) {
	context, err := c.current()
	if err != nil {
		return "", err
	}
	name := cmp.Or(c.User, context.AuthInfo)
	token := c.Token
	if cluster := c.config.Clusters[context.Cluster]; cluster == nil || cluster.Server != Server {
		return "", fmt.Errorf("cluster %q is out of reach: the lab has one cluster, at %s", context.Cluster, Server)
	}
	if user := c.config.AuthInfos[name]; user != nil {
		token = cmp.Or(token, user.Token)
	}
	switch token {
	case "":
		return "", fmt.Errorf("user %q has no token, and the lab takes no other credentials; "+
			"use --as=USER, or a token from kubectl create token", name)
	case adminToken:
		return "", nil
	}
	return token, nil
}
