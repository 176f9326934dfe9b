// Package operators is the catalog. It says what each known image does when it runs, and it has the offline web,
// which serves the manifests and charts. Most folders below it hold one operator each. Read database first.
package operators

import (
	"errors"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/argocd"
	"oplab/sim/internal/operators/calico"
	"oplab/sim/internal/operators/certmanager"
	"oplab/sim/internal/operators/cnpg"
	"oplab/sim/internal/operators/database"
	"oplab/sim/internal/operators/etcd"
	"oplab/sim/internal/operators/flight"
	"oplab/sim/internal/operators/grafana"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/operators/mysql"
	"oplab/sim/internal/operators/olm"
	"oplab/sim/internal/operators/prometheus"
	"oplab/sim/internal/operators/sail"
	"oplab/sim/internal/operators/scripted"
)

var packages = []kit.Package{
	argocd.Package,
	calico.Package,
	certmanager.Package,
	cnpg.Package,
	database.Package,
	etcd.Package,
	flight.Package,
	grafana.Package,
	mysql.Package,
	olm.NewPackage(operatorHub...),
	prometheus.Package,
	sail.Package,
	scripted.Package,
}

// ownPackages names the operators that the lab invented.
var ownPackages = []string{database.Package.Name, flight.Package.Name, scripted.Package.Name}

// operatorHub lists the packages that OLM can install.
var operatorHub = []olm.Listing{
	{
		Name:     "argocd-operator",
		Display:  "Argo CD",
		About:    "Installs Argo CD in each namespace that has an ArgoCD object.",
		CRDs:     argocd.OperatorCRDs,
		Operator: argocd.Operator,
		Channels: []olm.Channel{{Name: "alpha", Versions: []string{"0.17.0"}}},
	},
	listing(certmanager.Package, "cert-manager", "cert-manager", "Issues X.509 certificates and renews them.",
		"stable", "1.21.0", "1.21.1"),
	listing(cnpg.Package, "cloudnative-pg", "CloudNativePG", "Runs PostgreSQL, with failover and backups.",
		"stable-v1", "1.30.0"),
	{
		Name: "etcd", CSV: "etcdoperator", Display: "etcd", CRDs: etcd.Package.CRDs, Operator: etcd.Package.Operator,
		About: "Runs etcd, with backup and restore. The public bundle has not installed since Kubernetes 1.22; this " +
			"one is repaired.",
		Channels: []olm.Channel{
			{Name: "singlenamespace-alpha", Versions: []string{"0.9.0", "0.9.2", "0.9.4"}, Local: true},
			{Name: "clusterwide-alpha", Versions: []string{"0.9.4-clusterwide"}, Flag: etcd.ClusterWide},
		},
	},
	listing(grafana.Package, "grafana-operator", "Grafana Operator", "Runs Grafana, and keeps its dashboards.",
		"v5", "5.24.0"),
	listing(mysql.Package, "mysql", "MySQL Operator", "Runs groups of MySQL servers.", "stable", "2.2.2"),
	listing(prometheus.Package, "prometheus", "Prometheus Operator",
		"Runs Prometheus, and writes its configuration.", "beta", "0.93.0"),
	listing(sail.Package, "sailoperator", "Sail Operator", "Installs Istio.", "stable", "1.30.3"),
}

func listing(p kit.Package, name, display, about, channel string, versions ...string) olm.Listing {
	return olm.Listing{
		Name:     name,
		Display:  display,
		About:    about,
		CRDs:     p.CRDs,
		Operator: p.Operator,
		Channels: []olm.Channel{{Name: channel, Versions: versions}},
	}
}

// Programs returns the program of every image whose behaviour is simulated. Any other image only runs.
func Programs() []*loop.Program {
	programs := []*loop.Program{
		{Name: "crash", Image: observe.Image{Repository: "oplab.example/crash"}, Start: func(c *loop.Context) error {
			c.Log("error", "this image always exits with an error")
			return errors.New("it exited with an error")
		}},
	}
	for _, p := range packages {
		programs = append(programs, p.Programs...)
	}
	return programs
}
