package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

const (
	clusterName = "dev"
	// userName marks a kubeconfig as written by oplab. Unlike a comment, it survives `kubectl config set-context`.
	userName = "oplab-admin"
)

// checkReplaceable returns an error if a file holds anything other than what an earlier run wrote.
func checkReplaceable(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	config, err := clientcmd.Load(data)
	if err != nil || !isOwnConfig(config) {
		return fmt.Errorf("%s holds something that oplab did not write, so it is left alone; "+
			"give --kubeconfig another name", path)
	}
	return nil
}

func isOwnConfig(config *api.Config) bool {
	hasOneOfEach := len(config.AuthInfos) == 1 && len(config.Clusters) == 1 && len(config.Contexts) == 1
	return hasOneOfEach && config.AuthInfos[userName] != nil
}

func writeKubeconfig(path, server string, authority []byte, token string) error {
	data, err := clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{clusterName: {Server: server, CertificateAuthorityData: authority}},
		AuthInfos:      map[string]*api.AuthInfo{userName: {Token: token}},
		Contexts:       map[string]*api.Context{clusterName: {Cluster: clusterName, AuthInfo: userName}},
		CurrentContext: clusterName,
	})
	if err != nil {
		return err
	}
	// A temporary file has mode 0600, and the rename replaces the kubeconfig atomically.
	draft, err := os.CreateTemp(filepath.Dir(path), ".oplab-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
