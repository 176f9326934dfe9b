package sim_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/jsonpath"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/sim"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/operators"
)

var operatorSeeds = flag.Uint64("operator-seeds", 2, "how many seeds the property test tries for each operator")

// operatorCase is an operator, and the sample object that it reconciles.
type operatorCase struct {
	name string
	// kind, namespace and object name the sample.
	kind, namespace, object string
	// workload runs the operator, in operatorNamespace.
	operatorNamespace, workload string
	// edits are merge patches for the sample's spec.
	edits []string
	// have and want are JSONPath templates. When the cluster has settled, both must print the same for the sample.
	have, want string
}

const isReady = `{.status.conditions[?(@.type=="Ready")].status}`

var operatorCases = []operatorCase{
	{
		name: "argo-cd", kind: "application", namespace: "argocd", object: "guestbook",
		operatorNamespace: "argocd", workload: "statefulsets/argocd-application-controller",
		edits: []string{
			`{"syncPolicy":{"automated":{"selfHeal":true,"prune":true}}}`,
			`{"source":{"repoURL":"https://oplab.example/git/shop.git","path":"shop","targetRevision":"v1"}}`,
			`{"source":{"repoURL":"https://oplab.example/git/shop.git","path":"shop","targetRevision":"v2"}}`,
		},
		have: `{.status.sync.status} {.status.health.status}`,
		want: `Synced Healthy`,
	},
	{
		name: "calico", kind: "tigerastatus", object: "calico",
		operatorNamespace: "tigera-operator", workload: "deployments/tigera-operator",
		have: `{.status.conditions[*].status}`,
		want: `True False False`,
	},
	{
		name: "cert-manager", kind: "certificate", namespace: "default", object: "web",
		operatorNamespace: "cert-manager", workload: "deployments/cert-manager",
		edits: []string{
			`{"dnsNames":["a"]}`,
			`{"dnsNames":["a","b"]}`,
			`{"privateKey":{"algorithm":"ECDSA"}}`,
			`{"secretName":"other"}`,
		},
		have: `{.status.conditions[*].type} {.status.conditions[*].status} {.status.conditions[*].observedGeneration}`,
		want: `Ready True {.metadata.generation}`,
	},
	{
		name: "cloudnative-pg", kind: "cluster", namespace: "default", object: "cluster-example",
		operatorNamespace: "cnpg-system", workload: "deployments/cnpg-controller-manager",
		edits: []string{
			`{"instances":2}`,
			`{"instances":4}`,
			`{"imageName":"ghcr.io/cloudnative-pg/postgresql:18.5"}`,
			`{"imageName":"ghcr.io/cloudnative-pg/postgresql:19.0"}`,
			`{"primaryUpdateMethod":"switchover"}`,
		},
		have: `{.status.phase} {.status.readyInstances} {.status.pgDataImageInfo.image}`,
		want: `Cluster in healthy state {.spec.instances} {.spec.imageName}`,
	},
	{
		name: "database", kind: "database", namespace: "default", object: "orders",
		operatorNamespace: "database-system", workload: "deployments/database-operator",
		edits: []string{`{"replicas":1}`, `{"replicas":3}`, `{"engine":"mysql"}`},
		have:  isReady + ` {.status.readyReplicas} {.status.observedGeneration}`,
		want:  `True {.spec.replicas} {.metadata.generation}`,
	},
	{
		name: "etcd", kind: "etcdcluster", namespace: "default", object: "example",
		operatorNamespace: "default", workload: "deployments/etcd-operator",
		edits: []string{`{"size":3}`, `{"size":5}`, `{"version":"3.3.0"}`},
		have:  `{.status.size} {.status.currentVersion}`,
		want:  `{.spec.size} {.spec.version}`,
	},
	{
		name: "flight", kind: "flightticket", namespace: "default", object: "holiday",
		operatorNamespace: "flight-system", workload: "deployments/flight-operator",
		edits: []string{`{"number":1}`, `{"to":"Rome"}`},
		have:  isReady + ` {.status.observedGeneration}`,
		want:  `True {.metadata.generation}`,
	},
	{
		name: "grafana", kind: "grafana", namespace: "default", object: "grafana",
		operatorNamespace: "grafana", workload: "deployments/grafana-operator-controller-manager",
		edits: []string{`{"version":"13.1.0"}`, `{"config":{"log":{"level":"debug"}}}`},
		have:  `{.status.stageStatus} {.status.version} {.status.dashboards[*]}`,
		want:  `success {.spec.version} default/sales/sales`,
	},
	{
		name: "mysql", kind: "innodbcluster", namespace: "default", object: "stock",
		operatorNamespace: "mysql-operator", workload: "deployments/mysql-operator",
		edits: []string{`{"instances":1}`, `{"instances":2}`, `{"version":"9.2.0"}`},
		have:  `{.status.cluster.status} {.status.cluster.onlineInstances}`,
		want:  `ONLINE {.spec.instances}`,
	},
	{
		name: "olm", kind: "subscription", namespace: "operators", object: "my-grafana-operator",
		operatorNamespace: "olm", workload: "deployments/olm-operator",
		have: `{.status.state} {.status.installedCSV}`,
		want: `AtLatestKnown grafana-operator.v5.24.0`,
	},
	{
		name: "prometheus", kind: "prometheus", namespace: "default", object: "main",
		operatorNamespace: "default", workload: "deployments/prometheus-operator",
		edits: []string{`{"replicas":1}`, `{"replicas":2}`, `{"version":"v3.14.0"}`},
		have:  `{.status.conditions[*].status} {.status.availableReplicas} {.status.updatedReplicas}`,
		want:  `True True {.spec.replicas} {.spec.replicas}`,
	},
	{
		name: "sail", kind: "istio.sailoperator.io", object: "default",
		operatorNamespace: "sail-operator", workload: "deployments/sail-operator",
		edits: []string{`{"version":"v1.30.2"}`, `{"version":"v1.30.1"}`},
		have:  `{.status.state} {.status.observedGeneration}`,
		want:  `Healthy {.metadata.generation}`,
	},
}

func installed(t *testing.T, name string, seed uint64) *sim.Cluster {
	c := sim.New(sim.Options{Seed: seed, Start: start})
	for _, part := range []string{"crds", "operator", "sample"} {
		apply(t, c, "https://oplab.example/"+name+"/"+part+".yaml")
		c.Advance(10 * time.Second)
	}
	return c
}

func TestOperatorsConvergeRestAndSurviveASave(t *testing.T) {
	for _, s := range operatorCases {
		for seed := range *operatorSeeds {
			t.Run(fmt.Sprint(s.name, "/", seed), func(t *testing.T) {
				if testing.Short() && (seed > 0 || s.name != "database") {
					t.Skip("a short run tests only the database operator, with one seed")
				}
				t.Parallel()
				initial := installed(t, s.name, seed).Snapshot()
				straight := s.disrupt(t, initial.Fork(), seed, false)
				reloaded := s.disrupt(t, initial.Fork(), seed, true)
				if diff := cmp.Diff(dump(straight), dump(reloaded)); diff != "" {
					t.Errorf("a cluster that was saved and loaded halfway ended differently:\n%.3000s", diff)
				}
				s.check(t, straight)
				checkFullySimulated(t, viewOf(straight))
				before := viewOf(straight).Revision
				straight.Resync()
				straight.Advance(0)
				if viewOf(straight).Revision != before {
					t.Errorf("a second reconcile made %d writes", viewOf(straight).Revision-before)
				}
			})
		}
	}
}

// checkFullySimulated checks that no manifest of the catalog, and no pod of an operator, gets a warning.
func checkFullySimulated(t *testing.T, view *observe.View) {
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			if o.Namespace == "kube-system" || o.Origin.Controller != "" && o.Kind != "Pod" {
				continue
			}
			for _, sentence := range view.NotSimulated(o) {
				t.Errorf("%s: %s", o.Ref(), sentence)
			}
		}
	}
}

func pathOf(view *observe.View, kindName, namespace, name string) string {
	kind, _ := view.Kind(kindName)
	if namespace != "" {
		namespace = "/namespaces/" + namespace
	}
	return "/" + registry.Root(kind.GroupVersion()) + namespace + "/" + kind.Resource.Resource + "/" + name
}

// disrupt deletes children, edits the sample and scales the operator, at random. Then it lets the cluster recover.
// If reload is true, it saves and loads the cluster halfway. It returns the cluster that it ended with.
func (s operatorCase) disrupt(t *testing.T, c *sim.Cluster, seed uint64, reload bool) *sim.Cluster {
	const disruptions = 16
	random := rand.New(rand.NewPCG(seed, 2))
	try := func(method, path, body string) {
		// An edit may be refused because a webhook is not running. That is not a failure of the test.
		code, _ := send(t, c, method, path, body)
		t.Logf("%s %s %s %s: %d", c.Now().Sub(start), method, path, body, code)
	}
	scale := func(n int) {
		path := "/apis/apps/v1/namespaces/" + s.operatorNamespace + "/" + s.workload + "/scale"
		try(http.MethodPatch, path, fmt.Sprintf(`{"spec":{"replicas":%d}}`, n))
	}
	edit := func(i int) {
		try(http.MethodPatch, pathOf(viewOf(c), s.kind, s.namespace, s.object), `{"spec":`+s.edits[i]+`}`)
	}
	if s.edits != nil {
		edit(0)
	}
	for i := range disruptions {
		switch view, choice := viewOf(c), random.IntN(6); {
		case choice == 0:
			scale(random.IntN(3))
		case choice <= 2 && s.edits != nil:
			edit(random.IntN(len(s.edits)))
		default:
			if all := children(view); len(all) > 0 {
				child := all[random.IntN(len(all))]
				try(http.MethodDelete, pathOf(view, child.Resource.String(), child.Namespace, child.Name), "")
			}
		}
		for range random.IntN(8) {
			c.Step(c.Now())
		}
		if reload && i == disruptions/2 {
			var err error
			c, err = c.Reloaded()
			must(t, err)
		}
		if random.IntN(3) > 0 {
			c.Advance(time.Duration(random.IntN(12000)) * time.Millisecond)
		}
	}
	scale(1)
	c.Advance(20 * time.Minute)
	return c
}

// children returns the objects that an operator has created, including their pods, and the operator's own pods.
func children(view *observe.View) (found []*object.Object) {
	for _, name := range []string{
		"pods", "services", "configmaps", "secrets", "deployments", "statefulsets", "daemonsets", "certificaterequests",
	} {
		kind, _ := view.Kind(name)
		for _, o := range view.List(kind.Resource, "") {
			// Argo CD and cert-manager mark their objects with annotations in place of owner references.
			text := string(o.JSON)
			annotated := strings.Contains(text, "tracking-id") || strings.Contains(text, "certificate-name")
			if (len(o.Owners) > 0 || annotated) && !o.Deleting && kind.Kind != "" && o.Namespace != "kube-system" {
				found = append(found, o)
			}
		}
	}
	return found
}

// check fails the test unless the sample has reached its desired state.
func (s operatorCase) check(t *testing.T, c *sim.Cluster) {
	view := viewOf(c)
	for _, pod := range object.List[corev1.Pod](view, "") {
		if !podstate.Serving(pod) && pod.Status.Phase != corev1.PodSucceeded {
			t.Errorf("pod %s is %s", pod.Name, podstate.StatusText(pod))
		}
	}
	kind, _ := view.Kind(s.kind)
	obj := view.Get(kind.Resource, s.namespace, s.object)
	evaluate := func(template string) string {
		var text strings.Builder
		path := jsonpath.New("").AllowMissingKeys(true)
		must(t, path.Parse(template))
		must(t, path.Execute(&text, obj.Fields()))
		return text.String()
	}
	switch s.name {
	case "etcd": // An etcd cluster that has lost its quorum cannot recover.
		see := view.Dials[observe.DialID{Controller: "etcd-operator", Object: obj.UID}].See
		if see == "no quorum" || see == "none alive" {
			return
		}
	case "flight":
		if bookings := view.Outside.Keys("airline/"); len(bookings) != 1 {
			t.Errorf("the airline holds %v", bookings)
		}
	case "olm":
		if object.Get[appsv1.Deployment](view, "operators", "grafana-operator-controller-manager") == nil {
			t.Error("the installed operator is gone")
		}
	}
	if have, want := evaluate(s.have), evaluate(s.want); have != want {
		t.Errorf("got %q, want %q", have, want)
	}
}

func TestEveryAddressOfTheOfflineWebAnswers(t *testing.T) {
	for _, address := range operators.Addresses() {
		if data, err := operators.Fetch(address, nil); err != nil || len(data) == 0 {
			t.Errorf("%s: %d bytes, %v", address, len(data), err)
		}
	}
	_, err := operators.Fetch("https://oplab.example/flight/crd.yaml", nil)
	if err == nil || !strings.Contains(err.Error(), "flight/crds.yaml") || strings.Contains(err.Error(), "database") {
		t.Errorf("a slightly wrong address got %v", err)
	}
}

func TestOpenSSLAcceptsAnIssuedChain(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("it needs openssl")
	}
	c := installed(t, "cert-manager", 1)
	const manifests = `
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: %[1]s}
spec: {commonName: %[1]s, secretName: %[1]s, issuerRef: {name: %[2]s}, %[3]s}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: %[1]s}
spec: {ca: {secretName: %[1]s}}`
	for _, certificate := range []struct{ name, issuer, spec string }{
		{"root", "self", "isCA: true"},
		{"middle", "root", "isCA: true, privateKey: {algorithm: ECDSA}"},
		{"leaf", "middle", "dnsNames: [shop.example.com]"},
	} {
		apply(t, c, fmt.Sprintf(manifests, certificate.name, certificate.issuer, certificate.spec))
	}
	c.Advance(time.Second)
	dir := t.TempDir()
	for name, data := range object.Get[corev1.Secret](viewOf(c), "default", "leaf").Data {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	for host, accepted := range map[string]bool{"shop.example.com": true, "other.example.com": false} {
		verify := exec.CommandContext(t.Context(), "openssl", "verify", "-attime", fmt.Sprint(c.Now().Unix()),
			"-verify_hostname", host, "-CAfile", "ca.crt", "-untrusted", "tls.crt", "tls.crt")
		verify.Dir = dir
		if out, err := verify.CombinedOutput(); (err == nil) != accepted {
			t.Errorf("%s: %s", host, out)
		}
	}
}
