package sh

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/connect"
)

// absent lists commands that a real machine often has and the lab does not, with what to use instead.
var absent = []struct{ commands, instead string }{
	{"sudo su", "nothing here needs it, so run the command by itself"},
	{"docker podman nerdctl crictl ctr", "no container really runs; use kubectl get pods and kubectl logs"},
	{"kill pkill killall", "give the command a limit, as in timeout 10 COMMAND"},
	{"jobs fg ps top", "a line lasts as long as its background jobs"},
	{"bg nohup tmux screen", "open another tab"},
	{"apt apt-get apk yum dnf brew snap pip npm", "nothing can be installed; help lists the commands"},
	{"kind minikube k3d k3s microk8s kubeadm eksctl", "the lab's cluster is running already; use kubectl"},
	{"ssh scp systemctl journalctl", "you cannot log in to a node; use kubectl describe node"},
	{"ping dig nslookup host nc telnet", "there is no network; kubectl get endpointslices shows where a Service leads"},
	{"git", "there is no internet; curl https://oplab.example/ lists the files that you can fetch"},
	{"kustomize", "use kubectl kustomize"},
	{"kubectx kubens", "use kubectl config use-context, or kubectl config set-context --current --namespace"},
	{"k9s stern", "use kubectl get and kubectl logs"},
	{"argocd cmctl istioctl calicoctl", "read and change the operator's objects with kubectl"},
	{"etcdctl", "run it in an etcd pod, with kubectl exec"},
	{"go make kubebuilder operator-sdk", "build on your own machine, and run the program against oplab cluster"},
	{"python python3 perl node ruby", "use jq, yq, awk or the shell"},
	{"bc", "use expr or $((…))"},
	{"find tree", "use ls -R or grep -r"},
	{"emacs code", "use nano or vim"},
	{"man info", "use help COMMAND"},
	{"cfssl ssh-keygen", "use openssl genrsa and openssl req"},
	{"whoami id", "use kubectl auth whoami"},
	{"ln chown umask", "files have no links, owners or modes; use cp for a copy"},
	{"k", "it is an alias, which watch, timeout and xargs do not see; write kubectl"},
}

// notFound returns the error for a command that the lab does not have.
func notFound(name string) string {
	for _, group := range absent {
		if slices.Contains(strings.Fields(group.commands), name) {
			return name + ": not available in this lab: " + group.instead
		}
	}
	return name + ": command not found (the lab has only the commands that help lists)"
}

// explainPath adds the reason to the error for a file that a real machine may have, and the lab does not.
func explainPath(dir, name string, err error) error {
	if name == "" || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	name = memfs.Abs(dir, name)
	switch {
	case name == connect.DefaultPath:
		return fmt.Errorf("%w (the lab writes this file only when you change it; use kubectl config view)", err)
	case strings.HasPrefix(name+"/", memfs.Home+"/") || strings.HasPrefix(name+"/", memfs.Temp+"/"):
		return err
	}
	return fmt.Errorf("%w (the lab has files only in %s and %s; use one of those)", err, memfs.Home, memfs.Temp)
}

// explained is a learner's files, with the errors of [explainPath]. Relative names start at dir.
type explained struct {
	memfs.Files
	dir string
}

func (e explained) Stat(name string) (memfs.Entry, error) {
	entry, err := e.Files.Stat(name)
	return entry, explainPath(e.dir, name, err)
}

func (e explained) ReadDir(name string) ([]memfs.Entry, error) {
	entries, err := e.Files.ReadDir(name)
	return entries, explainPath(e.dir, name, err)
}

func (e explained) ReadFile(name string) ([]byte, error) {
	data, err := e.Files.ReadFile(name)
	return data, explainPath(e.dir, name, err)
}

func (e explained) WriteFile(name string, data []byte) error {
	return explainPath(e.dir, name, e.Files.WriteFile(name, data))
}

func (e explained) AppendFile(name string, data []byte) error {
	return explainPath(e.dir, name, e.Files.AppendFile(name, data))
}

func (e explained) Mkdir(name string) error { return explainPath(e.dir, name, e.Files.Mkdir(name)) }

func (e explained) Rename(from, to string) error {
	return explainPath(e.dir, to, e.Files.Rename(from, to))
}

// guardCd reports a folder that the lab does not have. The interpreter's own message would leave out the reason.
func guardCd(ctx context.Context, s *shell, args []string) ([]string, error) {
	if folder := args[len(args)-1]; path.IsAbs(folder) {
		if _, err := s.files(ctx).Stat(folder); errors.Unwrap(err) != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
	}
	return args, nil
}
