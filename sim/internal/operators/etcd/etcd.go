// Package etcd simulates CoreOS's etcd operator: one pod with three programs, for three kinds.
//
// An EtcdCluster's members are bare pods with no persistent volume, so the data is lost if most of them stop.
// cluster.go replaces one lost member at a time. backup.go and restore.go recover from a larger loss.
package etcd

import (
	"embed"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

// Package is the catalog's entry. Its operator.yaml installs the operator in the current namespace.
// OLM can also install it.
var Package = kit.NewPackage("etcd", files,
	program("etcd-operator",
		withCleanup(kit.Operating("etcd-operator", reconcileCluster, &corev1.Pod{}, &corev1.Service{}))),
	program("etcd-backup-operator", kit.Operating("etcd-backup-operator", reconcileBackup)),
	program("etcd-restore-operator", kit.Operating("etcd-restore-operator", reconcileRestore)),
	&loop.Program{Name: "etcd", Image: observe.Image{Repository: defaultRepository}, Exec: etcdctl},
)

// ClusterWide is the argument that lets the programs work beyond their own namespace.
const ClusterWide = "-cluster-wide"

func program(name string, controller *loop.Controller) *loop.Program {
	return kit.Managed("", &loop.Program{
		Name:        name,
		Image:       observe.Image{Repository: "quay.io/coreos/etcd-operator", Subcommand: name},
		Elected:     true, // The real operator keeps its lock in an Endpoints object.
		Logs:        loop.Logfmt,
		Local:       func(spec corev1.Container) bool { return !slices.Contains(spec.Command, ClusterWide) },
		Controllers: []*loop.Controller{controller},
		Start: func(c *loop.Context) error {
			c.Log("info", name+" Version: "+c.Version())
			return nil
		},
	})
}
