package sim_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

var operatorSeeds = flag.Uint64("operator-seeds", 2, "how many seeds the operators' property test tries on each")

// subject is an operator and its sample. Once all is calm, the two JSONPath templates must say the same of that object.
type subject struct {
	name, kind, namespace, object, home, workload string
	edits                                         []string
	have, want                                    string
}

const isReady = `{.status.conditions[?(@.type=="Ready")].status}`

var subjects = []subject{
	{"argo-cd", "application", "argocd", "guestbook", "argocd", "statefulsets/argocd-application-controller", []string{
		`{"syncPolicy":{"automated":{"selfHeal":true,"prune":true}}}`,
		`{"source":{"repoURL":"https://oplab.example/git/shop.git","path":"shop","targetRevision":"v1"}}`,
		`{"source":{"repoURL":"https://oplab.example/git/shop.git","path":"shop","targetRevision":"v2"}}`,
	}, `{.status.sync.status} {.status.health.status}`, `Synced Healthy`},
	{"calico", "tigerastatus", "", "calico", "tigera-operator", "deployments/tigera-operator", nil, `{.status.conditions[*].status}`, `True False False`},
	{"cert-manager", "certificate", "default", "web", "cert-manager", "deployments/cert-manager", []string{
		`{"dnsNames":["a"]}`, `{"dnsNames":["a","b"]}`, `{"privateKey":{"algorithm":"ECDSA"}}`, `{"secretName":"other"}`,
	}, `{.status.conditions[*].type} {.status.conditions[*].status} {.status.conditions[*].observedGeneration}`, `Ready True {.metadata.generation}`},
	{"cloudnative-pg", "cluster", "default", "cluster-example", "cnpg-system", "deployments/cnpg-controller-manager", []string{
		`{"instances":2}`, `{"instances":4}`, `{"imageName":"ghcr.io/cloudnative-pg/postgresql:18.5"}`, `{"imageName":"ghcr.io/cloudnative-pg/postgresql:19.0"}`, `{"primaryUpdateMethod":"switchover"}`,
	}, `{.status.phase} {.status.readyInstances} {.status.pgDataImageInfo.image}`, `Cluster in healthy state {.spec.instances} {.spec.imageName}`},
	{"database", "database", "default", "orders", "database-system", "deployments/database-operator", []string{
		`{"replicas":1}`, `{"replicas":3}`, `{"engine":"mysql"}`,
	}, isReady + ` {.status.readyReplicas} {.status.observedGeneration}`, `True {.spec.replicas} {.metadata.generation}`},
	{"etcd", "etcdcluster", "default", "example", "default", "deployments/etcd-operator", []string{
		`{"size":3}`, `{"size":5}`, `{"version":"3.3.0"}`,
	}, `{.status.size} {.status.currentVersion}`, `{.spec.size} {.spec.version}`},
	{"flight", "flightticket", "default", "holiday", "flight-system", "deployments/flight-operator", []string{
		`{"number":1}`, `{"to":"Rome"}`,
	}, isReady + ` {.status.observedGeneration}`, `True {.metadata.generation}`},
	{"grafana", "grafana", "default", "grafana", "grafana", "deployments/grafana-operator-controller-manager", []string{
		`{"version":"13.1.0"}`, `{"config":{"log":{"level":"debug"}}}`,
	}, `{.status.stageStatus} {.status.version} {.status.dashboards[*]}`, `success {.spec.version} default/sales/sales`},
	{"mysql", "innodbcluster", "default", "stock", "mysql-operator", "deployments/mysql-operator", []string{
		`{"instances":1}`, `{"instances":2}`, `{"version":"9.2.0"}`,
	}, `{.status.cluster.status} {.status.cluster.onlineInstances}`, `ONLINE {.spec.instances}`},
	{"olm", "subscription", "operators", "my-grafana-operator", "olm", "deployments/olm-operator", nil, `{.status.state} {.status.installedCSV}`, `AtLatestKnown grafana-operator.v5.24.0`},
	{"prometheus", "prometheus", "default", "main", "default", "deployments/prometheus-operator", []string{
		`{"replicas":1}`, `{"replicas":2}`, `{"version":"v3.14.0"}`,
	}, `{.status.conditions[*].status} {.status.availableReplicas} {.status.updatedReplicas}`, `True True {.spec.replicas} {.spec.replicas}`},
	{"sail", "istio", "", "default", "sail-operator", "deployments/sail-operator", []string{
		`{"version":"v1.30.2"}`, `{"version":"v1.30.1"}`,
	}, `{.status.state} {.status.observedGeneration}`, `Healthy {.metadata.generation}`},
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
	if testing.Short() {
		t.Skip("it takes a while")
	}
	for _, s := range subjects {
		for seed := range *operatorSeeds {
			t.Run(fmt.Sprint(s.name, "/", seed), func(t *testing.T) {
				t.Parallel()
				begun := installed(t, s.name, seed).Snapshot()
				straight, reloaded := s.suffer(t, begun.Fork(), seed, false), s.suffer(t, begun.Fork(), seed, true)
				if diff := cmp.Diff(dump(straight), dump(reloaded)); diff != "" {
					t.Errorf("a cluster that was saved and loaded halfway ended differently:\n%.3000s", diff)
				}
				s.check(t, straight)
				before := viewOf(straight).Revision
				straight.Resync()
				if straight.Advance(0); viewOf(straight).Revision != before {
					t.Errorf("a second reconcile made %d writes", viewOf(straight).Revision-before)
				}
			})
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

// suffer deletes children, edits the object and restarts the operator, at random, and then leaves the cluster in peace.
func (s subject) suffer(t *testing.T, c *sim.Cluster, seed uint64, reload bool) *sim.Cluster {
	const blows = 16
	dice := rand.New(rand.NewPCG(seed, 2))
	send := func(method, path, body string) {
		// A webhook that is down may refuse an edit, which is part of the weather.
		code, _ := request(t, c, method, path, map[string]string{http.MethodPatch: "application/merge-patch+json"}[method], body)
		t.Logf("%s %s %s %s: %d", c.Now().Sub(start), method, path, body, code)
	}
	scale := func(n int) {
		send(http.MethodPatch, "/apis/apps/v1/namespaces/"+s.home+"/"+s.workload+"/scale", fmt.Sprintf(`{"spec":{"replicas":%d}}`, n))
	}
	edit := func(i int) {
		send(http.MethodPatch, pathOf(viewOf(c), s.kind, s.namespace, s.object), `{"spec":`+s.edits[i]+`}`)
	}
	if s.edits != nil {
		edit(0)
	}
	for blow := range blows {
		switch view, roll := viewOf(c), dice.IntN(6); {
		case roll == 0:
			scale(dice.IntN(3))
		case roll <= 2 && s.edits != nil:
			edit(dice.IntN(len(s.edits)))
		default:
			if all := children(view); len(all) > 0 {
				victim := all[dice.IntN(len(all))]
				send(http.MethodDelete, pathOf(view, victim.Resource.String(), victim.Namespace, victim.Name), "")
			}
		}
		for range dice.IntN(8) {
			c.Step(c.Now())
		}
		if reload && blow == blows/2 {
			var err error
			c, err = c.Reloaded()
			must(t, err)
		}
		if dice.IntN(3) > 0 {
			c.Advance(time.Duration(dice.IntN(12000)) * time.Millisecond)
		}
	}
	scale(1)
	c.Advance(20 * time.Minute)
	return c
}

// children returns what an operator made, pods included, and the operator's own pods.
func children(view *observe.View) (found []*object.Object) {
	for _, name := range []string{"pods", "services", "configmaps", "secrets", "deployments", "statefulsets", "daemonsets", "certificaterequests"} {
		kind, _ := view.Kind(name)
		for _, o := range view.List(kind.Resource, "") {
			made := len(o.Owners) > 0 || strings.Contains(string(o.JSON), "tracking-id") || strings.Contains(string(o.JSON), "certificate-name")
			if made && !o.Deleting && kind.Kind != "" {
				found = append(found, o)
			}
		}
	}
	return found
}

func (s subject) check(t *testing.T, c *sim.Cluster) {
	view := viewOf(c)
	for _, pod := range object.List[corev1.Pod](view, "") {
		if !podstate.Serving(pod) && pod.Status.Phase != corev1.PodSucceeded {
			t.Errorf("pod %s is %s", pod.Name, podstate.Word(pod))
		}
	}
	kind, _ := view.Kind(s.kind)
	obj := view.Get(kind.Resource, s.namespace, s.object)
	say := func(template string) string {
		var text strings.Builder
		path := jsonpath.New("").AllowMissingKeys(true)
		must(t, path.Parse(template))
		must(t, path.Execute(&text, obj.Fields()))
		return text.String()
	}
	switch s.name {
	case "etcd": // Without its quorum it must stay broken.
		if see := view.Dials[observe.DialID{Controller: "etcd-operator", Object: obj.UID}].See; see == "no quorum" || see == "none alive" {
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
	if have, want := say(s.have), say(s.want); have != want {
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
		t.Errorf("a near miss got %v", err)
	}
}

func TestOpenSSLAcceptsAnIssuedChain(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("it needs openssl")
	}
	c := installed(t, "cert-manager", 1)
	for _, link := range [][3]string{{"root", "self", "isCA: true"}, {"middle", "root", "isCA: true, privateKey: {algorithm: ECDSA}"}, {"leaf", "middle", "dnsNames: [shop.example.com]"}} {
		apply(t, c, fmt.Sprintf("apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {name: %[1]s}\nspec: {commonName: %[1]s, secretName: %[1]s, issuerRef: {name: %s}, %s}\n"+
			"---\napiVersion: cert-manager.io/v1\nkind: Issuer\nmetadata: {name: %[1]s}\nspec: {ca: {secretName: %[1]s}}", link[0], link[1], link[2]))
	}
	c.Advance(time.Second)
	dir := t.TempDir()
	for name, data := range object.Get[corev1.Secret](viewOf(c), "default", "leaf").Data {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	for host, accepted := range map[string]bool{"shop.example.com": true, "other.example.com": false} {
		verify := exec.CommandContext(t.Context(), "openssl", "verify", "-attime", fmt.Sprint(c.Now().Unix()), "-verify_hostname", host, "-CAfile", "ca.crt", "-untrusted", "tls.crt", "tls.crt")
		verify.Dir = dir
		if out, err := verify.CombinedOutput(); (err == nil) != accepted {
			t.Errorf("%s: %s", host, out)
		}
	}
}

func TestAWatchOfACustomResourceGoesOnInEveryFormat(t *testing.T) {
	const as = ";g=meta.k8s.io;v=v1;as="
	for _, accept := range []string{"application/json", "application/json" + as + "Table", "application/vnd.kubernetes.protobuf" + as + "PartialObjectMetadata"} {
		c := empty.Fork()
		apply(t, c, "https://oplab.example/flight/crds.yaml")
		config := c.Config()
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, config.Host+"/apis/flights.com/v1/flighttickets?watch=true", nil)
		must(t, err)
		r.Header.Set("Accept", accept)
		response, err := config.Transport.RoundTrip(r)
		must(t, err)
		for _, event := range []string{"ADDED", "MODIFIED"} {
			apply(t, c, "{apiVersion: flights.com/v1, kind: FlightTicket, metadata: {name: trip}, spec: {from: a, to: "+event+"}}")
			data, err := response.Body.(interface{ Pending() ([]byte, error) }).Pending()
			if err != nil || slices.ContainsFunc([]string{event, "trip"}, func(want string) bool { return !strings.Contains(string(data), want) }) {
				t.Errorf("%s: for %s, got %q, %v", accept, event, data, err)
			}
		}
		must(t, response.Body.Close())
	}
}
