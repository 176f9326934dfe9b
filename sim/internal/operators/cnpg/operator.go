// Package cnpg simulates the CloudNativePG operator, which runs PostgreSQL.
//
// Read it after the database and flight operators. Start at reconcile.go. Each pass looks at a Cluster's pods,
// claims and Jobs, takes the one step that is most needed, and reports in the status. The operator creates the pods
// itself, without a Deployment or a StatefulSet, so nothing replaces a lost pod while the operator is down.
package cnpg

import (
	"embed"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

// Package is the catalog's entry.
var Package = func() kit.Package {
	namespace := kit.Namespace("cnpg-system")
	crds := kit.CRDs(files)
	install := kit.Manifest(files, "operator.yaml", nil)
	const releases = "https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases/"
	return kit.Package{
		Name:     "cloudnative-pg",
		CRDs:     crds,
		Operator: kit.Join(namespace, install),
		Sample:   kit.Manifest(files, "sample.yaml", nil),
		Addresses: map[string]kit.File{
			releases + "cnpg-1.30.0.yaml":                           kit.Join(namespace, crds, install),
			"https://oplab.example/cloudnative-pg/cluster-crd.yaml": kit.CRDs(files, "clusters"),
		},
		Programs: []*loop.Program{
			operator(),
			bootstrapper(),
			instanceManager(),
			restorer(),
			jobProgram("initdb", "initdb"),
			jobProgram("join", "pg_basebackup"),
			jobProgram("major-upgrade", "pg_upgrade"),
		},
	}
}()

const (
	operatorRepository = "ghcr.io/cloudnative-pg/cloudnative-pg"
	operatorVersion    = "1.30.0"
	postgresRepository = "ghcr.io/cloudnative-pg/postgresql"
	defaultImage       = postgresRepository + ":18.4-system-trixie"
	leaderLease        = "db9c8771.cnpg.io"
)

// operator is what runs in the cnpg-controller-manager pod.
func operator() *loop.Program {
	clusters := kit.Operating("cnpg-operator", reconcile,
		&corev1.Pod{}, &batchv1.Job{}, &corev1.PersistentVolumeClaim{}, &corev1.Service{}, &corev1.Secret{},
		&policyv1.PodDisruptionBudget{})
	clusters.Component = "cloudnative-pg"
	clusters.Watches = []loop.Watch{
		kit.EnqueueAll[corev1.Node, cluster](),
		kit.EnqueueInNamespace[backup, cluster](),
		loop.Watching[corev1.ConfigMap](usersOfQueries),
		loop.Watching[coordinationv1.Lease](ownerOfLostLease),
	}
	backups := kit.Operating("cnpg-backup", reconcileBackup)
	backups.Component = "cloudnative-pg-backup"
	backups.Watches = []loop.Watch{kit.EnqueueInNamespace[cluster, backup]()}
	schedules := kit.Operating("cnpg-schedule", reconcileSchedule)
	schedules.Component = "cloudnative-pg-scheduledbackup"

	const path = "-postgresql-cnpg-io-v1-"
	return kit.Managed("", &loop.Program{
		Name:  "cnpg-operator",
		Agent: "manager",
		Image: observe.Image{Repository: operatorRepository, Subcommand: "controller"},
		Start: start,
		Election: func(*loop.Context) *loop.Election {
			return &loop.Election{Lease: loop.Key{Name: leaderLease}, ReleaseOnCancel: true}
		},
		Controllers: []*loop.Controller{clusters, backups, schedules},
		Webhooks: map[string]loop.Webhook{
			"/mutate" + path + "cluster":           kit.Mutating(setDefaults),
			"/validate" + path + "cluster":         kit.Validating(validate),
			"/mutate" + path + "scheduledbackup":   kit.Allow,
			"/validate" + path + "scheduledbackup": kit.Validating(validateSchedule),
			"/mutate" + path + "backup":            kit.Allow,
			"/validate" + path + "backup":          kit.Validating(validateBackup),
			"/mutate" + path + "database":          kit.Allow,
			"/validate" + path + "database":        kit.Allow,
			"/validate" + path + "pooler":          kit.Allow,
		},
	})
}

// start is the operator's main function, up to the point where its controller runs.
func start(c *loop.Context) error {
	c.Log("info", "Starting CloudNativePG Operator", "version", operatorVersion)
	if err := secureWebhooks(c); err != nil {
		c.Log("error", "unable to setup PKI infrastructure", "error", err.Error())
		return err
	}
	// A controller cannot watch a kind that the API server does not serve.
	for _, kind := range []string{"Cluster", "Backup", "ScheduledBackup"} {
		if c.Served(group.WithKind(kind).GroupKind()) == nil {
			err := fmt.Errorf("no matches for kind %q in version %q", kind, group)
			c.Log("error", "unable to create controller", "controller", kind, "error", err.Error())
			return err
		}
	}
	return nil
}

// secureWebhooks makes the webhooks' certificate, and tells the API server to trust it.
func secureWebhooks(c *loop.Context) error {
	if kit.ServeOLMCertificate(c) {
		return nil
	}
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: c.Pod().Namespace, Name: name}
	}
	authority, _, err := ensureAuthority(c, named("cnpg-ca-secret"))
	if err != nil {
		return err
	}
	host := "cnpg-webhook-service." + c.Pod().Namespace + ".svc"
	if _, err := ensureCertificate(c, named("cnpg-webhook-cert"), authority, host); err != nil {
		return err
	}
	c.ServeTLS(authority.Certificate)
	mutating := object.ResourceOf[registrationv1.MutatingWebhookConfiguration]()
	validating := object.ResourceOf[registrationv1.ValidatingWebhookConfiguration]()
	for _, stored := range []*object.Object{
		c.Get(mutating, "", "cnpg-mutating-webhook-configuration"),
		c.Get(validating, "", "cnpg-validating-webhook-configuration"),
	} {
		if stored != nil && err == nil {
			_, err = kit.Trust(c, stored, authority.Certificate, "")
		}
	}
	return err
}
