// Package certmanager simulates cert-manager, which issues X.509 certificates and renews them.
//
// It has three programs. The controller issues the certificates. Start at certificate.go, where a Certificate
// leads to a CertificateRequest, and then read request.go, where that request is signed. The webhook checks each
// write, and the cainjector tells the API server to trust the webhook.
package certmanager

import (
	"embed"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/charts"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests all:chart
var files embed.FS

const (
	name   = "cert-manager"
	images = "quay.io/jetstack/cert-manager-"
)

// Chart is what helm installs. Its versions differ only in their images' tags.
var Chart = charts.Chart{
	Name:        name,
	Description: "A Helm chart for cert-manager",
	Files:       files,
	Generated:   crdTemplates,
	Versions:    versions(),
}

func versions() (all []charts.Version) {
	for version := range strings.FieldsSeq("v1.21.1 v1.21.0 v1.20.3 v1.20.2 v1.20.1 v1.20.0") {
		all = append(all, charts.Version{Chart: version, App: version})
	}
	return all
}

// Package is the catalog's entry.
var Package = func() kit.Package {
	rendered := func(crds bool) kit.File {
		return Chart.Rendered(name, name, map[string]any{
			"crds":            map[string]any{"enabled": crds},
			"startupapicheck": map[string]any{"enabled": false},
		})
	}
	const releases = "https://github.com/cert-manager/cert-manager/releases/"
	definitions := kit.CRDs(files)
	release := kit.Join(kit.Namespace(name), rendered(true))
	return kit.Package{
		Name:     name,
		CRDs:     definitions,
		Operator: kit.Join(kit.Namespace(name), rendered(false)),
		Sample:   kit.Manifest(files, "sample.yaml", nil),
		Addresses: map[string]kit.File{
			releases + "download/v1.21.1/cert-manager.yaml":      release,
			releases + "latest/download/cert-manager.yaml":       release,
			releases + "download/v1.21.1/cert-manager.crds.yaml": definitions,
		},
		Programs: []*loop.Program{controller(), webhook(), injector(), startupCheck()},
	}
}()

// crdTemplates puts the CRDs among the templates, and not in a crds folder, so that Helm can upgrade them.
func crdTemplates() (map[string][]byte, error) {
	crds, err := kit.Definitions(files)
	templates := map[string][]byte{}
	for _, crd := range crds {
		spec, _ := yaml.Marshal(map[string]any{"spec": crd.Spec}) // It holds only plain values.
		plural, group, _ := strings.Cut(crd.Name, ".")
		const format = "{{- if or .Values.crds.enabled .Values.installCRDs }}\n" +
			"{{- include \"crd\" (list . %q) }}\n%s{{- end }}\n"
		templates[fmt.Sprintf("templates/crd-%s_%s.yaml", group, plural)] = fmt.Appendf(nil, format, crd.Name, spec)
	}
	return templates, err
}

func controller() *loop.Program {
	certificates := kit.Operating(name, reconcileCertificate, &request{}, &corev1.Secret{})
	certificates.Watches = []loop.Watch{
		loop.Watching[corev1.Secret](func(cluster object.Reader, secret *object.Object) []loop.Key {
			return loop.KeysOf(cluster, secret.Namespace, func(cert *certificate) bool {
				return cert.Spec.SecretName == secret.Name
			})
		}),
		loop.Watching[certificate](func(cluster object.Reader, other *object.Object) []loop.Key {
			return loop.KeysOf(cluster, other.Namespace, func(cert *certificate) bool {
				return cert.Spec.SecretName == object.As[certificate](other).Spec.SecretName
			})
		}),
	}
	requests := kit.Operating("cert-manager-signer", reconcileRequest)
	requests.Watches = []loop.Watch{
		kit.EnqueueInNamespace[issuer, request](),
		kit.EnqueueAll[clusterIssuer, request](),
		kit.EnqueueInNamespace[corev1.Secret, request](),
	}
	issuers := kit.Operating("cert-manager-issuers", func(c *loop.Context, i *issuer) (loop.Result, error) {
		next := *i
		return checkIssuer(c, i, &next, &next.issuerFields, i.Namespace)
	})
	issuers.Watches = []loop.Watch{kit.EnqueueInNamespace[corev1.Secret, issuer]()}
	checkClusterIssuer := func(c *loop.Context, i *clusterIssuer) (loop.Result, error) {
		next := *i
		return checkIssuer(c, i, &next, &next.issuerFields, c.Flag("cluster-resource-namespace"))
	}
	clusterIssuers := kit.Operating("cert-manager-clusterissuers", checkClusterIssuer)
	clusterIssuers.Watches = []loop.Watch{kit.EnqueueAll[corev1.Secret, clusterIssuer]()}

	controllers := []*loop.Controller{certificates, requests, issuers, clusterIssuers}
	for _, controller := range controllers {
		controller.Retry = loop.Retry{First: time.Second, Last: 30 * time.Second}
	}
	election := func(c *loop.Context) *loop.Election {
		e := electionFor(c, "cert-manager-controller")
		e.Identity = c.Pod().Name + "-external-cert-manager-controller"
		e.Component = "cert-manager-leader-election"
		return e
	}
	return elected("cert-manager controller", election, &loop.Program{
		Name:        "cert-manager-controller",
		Image:       observe.Image{Repository: images + "controller"},
		Logs:        klog("cert-manager.controller"),
		Controllers: append(controllers, ingressShim()),
	})
}

// elected adds leader election to a program. Unlike [kit.Managed], the program never exits
// when it is not allowed to watch its kinds. It keeps trying.
func elected(title string, election func(*loop.Context) *loop.Election, program *loop.Program) *loop.Program {
	program.Election = election
	program.Cached = true
	program.Start = func(c *loop.Context) error {
		c.Log("info", "starting "+title, "version", c.Version())
		return nil
	}
	program.Prepare = func(c *loop.Context) (time.Duration, error) {
		unlisted := kit.ListErrors(c, program.Controllers)
		for _, err := range unlisted {
			c.Log("error", "Failed to watch", "err", err.Error(), "logger", "UnhandledError")
		}
		if len(unlisted) > 0 {
			return kit.StartRetryDelay(c), nil
		}
		for _, controller := range program.Controllers {
			c.Log("info", "starting controller", "controller", controller.For.Resource)
		}
		return 0, nil
	}
	return program
}

// electionFor returns cert-manager's settings for an election. Its Leases last four times as long as is usual.
func electionFor(c *loop.Context, lease string) *loop.Election {
	return &loop.Election{
		Lease:           loop.Key{Namespace: c.Flag("leader-election-namespace"), Name: lease},
		LeaseDuration:   60 * time.Second,
		RenewDeadline:   40 * time.Second,
		RetryPeriod:     15 * time.Second,
		ReleaseOnCancel: true,
		ErrorKey:        "err",
		LostMessage:     "error executing command",
	}
}
