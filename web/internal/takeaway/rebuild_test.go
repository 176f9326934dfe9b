package takeaway_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/yaml"

	"oplab/sim"
	"oplab/web/internal/takeaway"
)

// catalogScripts returns the commands with which the playground installs and tries each operator.
func catalogScripts(t *testing.T) []string {
	data, err := os.ReadFile("../../../lessons/playground/catalog.yaml")
	must(t, err)
	var entries []struct{ Install, Try []string }
	must(t, yaml.Unmarshal(data, &entries))
	var scripts []string
	for _, entry := range entries {
		scripts = append(scripts, strings.Join(entry.Install, "\n"), "sleep 20", strings.Join(entry.Try, "\n"))
	}
	return scripts
}

func ownObjects(t *testing.T) string {
	script, err := os.ReadFile("testdata/own.sh")
	must(t, err)
	return string(script)
}

// randomEnd matches the part of a name that differs from cluster to cluster.
var randomEnd = regexp.MustCompile(`(-[bcdfghj-np-tv-z0-9]{5,10})+$|^pvc-.*|^[0-9a-f]{32}.*`)

// listObjects lists every object of a cluster, without the random parts of names, and says which are ready.
func (l lab) listObjects() string {
	view := l.view()
	var lines []string
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			// These kinds record what has happened, and a new cluster has a different history.
			if slices.Contains([]string{"Event", "ReplicaSet", "ControllerRevision"}, o.Kind) {
				continue
			}
			name := randomEnd.ReplaceAllString(o.Name, "")
			ready := o.Condition("Ready") || o.Condition("Available")
			lines = append(lines, fmt.Sprintf("%s %s/%s ready=%t owners=%d",
				o.Resource, o.Namespace, name, ready, len(o.Owners)))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestFollowingTheFileRebuildsEveryOperatorAndTheUsersOwnObjects(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	original := newLab(t, append(catalogScripts(t), ownObjects(t), `
		kubectl label node dev-worker disk=ssd
		kubectl set env deployment/cnpg-controller-manager -n cnpg-system LOG_LEVEL=debug
		kubectl scale deployment cert-manager -n cert-manager --replicas=2
		sleep 5m`)...)
	file := original.download()
	checkContains(t, file, "!name: certificates.cert-manager.io", "!name: clusters.postgresql.cnpg.io",
		"!Hunter2-db", "!for-practice-only")
	patches := strings.Count(file, "kubectl patch deployment/") + strings.Count(file, "kubectl patch namespace/")
	if patches != 3 {
		t.Errorf("two Deployments and a Namespace were changed, and there are %d patches for them:\n%s",
			patches, stepsOf(file))
	}
	checkEqual(t, "a shared copy's file", original.shared().download(), file)

	rebuilt := rebuild(t, file, "SECRET_SHOP_DB_PASSWORD=Hunter2-db", "SECRET_DEFAULT_STOCK_ROOT_ROOTUSER=root",
		"SECRET_DEFAULT_STOCK_ROOT_ROOTHOST=%", "SECRET_DEFAULT_STOCK_ROOT_ROOTPASSWORD=for-practice-only")
	rebuilt.cluster.Advance(5 * time.Minute)
	checkEqual(t, "the list of objects", rebuilt.listObjects(), original.listObjects())
	for _, query := range []string{
		"kubectl get nodes --show-labels --no-headers | awk '{print $1, $NF}'",
		"kubectl get deployment cnpg-controller-manager -n cnpg-system -o jsonpath='{.spec}'",
		"kubectl get deployments,statefulsets,cronjobs,snacks,pdb,ingresses,netpol -n shop -o json | " +
			"jq -S '.items[].spec'",
		"kubectl get clusters.postgresql.cnpg.io,certificates,innodbclusters,installations -A " +
			"-o jsonpath='{.items[*].spec}'",
		"kubectl get secret db -n shop -o jsonpath='{.data} {.metadata.labels}'",
		"kubectl get serviceaccount default -n shop -o jsonpath='{.imagePullSecrets}'",
		"helm list -A -o json | jq -r '.[] | [.name, .namespace, .chart, .status] | @tsv'",
	} {
		checkEqual(t, query, rebuilt.run(query), original.run(query))
	}
}

func TestTheUsersOwnObjectsAreWhole(t *testing.T) {
	t.Parallel()
	file := newLab(t, ownObjects(t)).download()
	checkContains(t, file, "!uid: ", "!\nstatus:", "!clusterIP: 10.", "!nodePort", "!kube-api-access",
		"!kind: ReplicaSet", "!last-applied")
	rebuilt := rebuild(t, file, "SECRET_SHOP_DB_PASSWORD=Hunter2-db")
	checkContains(t, rebuilt.run("kubectl get configmap app -n shop -o yaml"), "https://api.example")
	checkContains(t, rebuilt.run("kubectl get pod lone -n shop -o yaml"), "https://api.example")
	checkContains(t, rebuilt.run("kubectl get cronjob report -n shop -o yaml"), "https://api.example/report")
	checkContains(t, rebuilt.run("kubectl get pods -n shop -l team=night"), "labelled-")
	checkContains(t, rebuilt.run("kubectl get snack crisps -n shop -o yaml"), "shop.example/stock", "flavour: salt")
	checkEqual(t, "the owner's UID",
		rebuilt.run("kubectl get configmap owned -n shop -o jsonpath='{.metadata.ownerReferences[0].uid}'"),
		rebuilt.run("kubectl get snack crisps -n shop -o jsonpath='{.metadata.uid}'"))
	checkEqual(t, "the rebuilt cluster's file", rebuilt.download(), file)
}

const (
	cnpg   = "https://raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/release-1.30/releases/cnpg-1.30.0.yaml"
	argo   = "https://raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/install.yaml"
	calico = "https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests/"
	olm    = "curl -sL https://github.com/operator-framework/operator-lifecycle-manager" +
		"/releases/download/v0.32.0/install.sh | bash -s v0.32.0"
	certManager = `helm repo add mine https://charts.jetstack.io
		helm install cm mine/cert-manager -n certs --create-namespace --version v1.20.3 --set crds.enabled=true`
)

func TestAnInstallIsTheSameHoweverItWasMade(t *testing.T) {
	t.Parallel()
	want := newLab(t, "kubectl apply --server-side -f "+cnpg).download()
	checkContains(t, want, "-f "+cnpg, "!kind:", "!patch")
	for name, scripts := range map[string][]string{
		"from a pipe":            {"curl -sL " + cnpg + " | kubectl apply -f -"},
		"from a downloaded file": {"curl -sLo operator.yaml " + cnpg, "kubectl create -f operator.yaml"},
		"from the lab's parts": {
			"kubectl apply -f https://oplab.example/cloudnative-pg/crds.yaml",
			"kubectl apply -f https://oplab.example/cloudnative-pg/operator.yaml",
		},
	} {
		l := newLab(t, scripts...)
		checkEqual(t, "the file of an install "+name, l.download(), want)
		checkEqual(t, "the file of a shared install "+name, l.shared().download(), want)
	}
}

func TestAnInstallThatIsStillStartingHasTheSameSteps(t *testing.T) {
	t.Parallel()
	const manifest = "https://github.com/cert-manager/cert-manager/releases/download/v1.21.1/cert-manager.yaml"
	const withHelm = certManager + " --set startupapicheck.enabled=false"
	for _, install := range []string{"curl -sL " + manifest + " | kubectl apply -f -", withHelm} {
		l := newLab(t, install)
		checkContains(t, l.run("kubectl get deployments -A"), "0/1")
		early, err := takeaway.Manifests(l.view())
		must(t, err)
		checkContains(t, string(early), "rollout status", "rollout status", "rollout status")
		checkEqual(t, "the file of an install that is starting", string(early), l.download())
	}
}

func TestNoStepWaitsForAReleaseThatItsValuesBreak(t *testing.T) {
	t.Parallel()
	file := newLab(t, certManager+" --set image.tag=not:a:tag").download()
	checkContains(t, file, "rollout status deployment/cm-cert-manager-webhook ",
		"!rollout status deployment/cm-cert-manager ")
	rebuild(t, file)
}

func TestTheStepsComeInAnOrderThatWorks(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	file := newLab(t, certManager, "kubectl create namespace cd; kubectl apply --server-side -n cd -f "+argo,
		"kubectl create -f "+calico+"v1_crd_projectcalico_org.yaml -f "+calico+"tigera-operator.yaml").download()
	checkContains(t, file, "helm repo add jetstack https://charts.jetstack.io",
		"cm jetstack/cert-manager --version v1.20.3 -n certs --create-namespace --set crds.enabled=true")
	checkContains(t, file, "kubectl create namespace cd", "-n cd -f "+argo)
	checkContains(t, file, "v1_crd_projectcalico_org.yaml", "tigera-operator.yaml")
	checkContains(t, rebuild(t, file).run("kubectl get deployments -A"), "argocd-server", "cm-cert-manager",
		"tigera-operator")
}

func TestObjectsWaitForTheKindsThatOLMInstalls(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	original := newLab(t, olm, `
		curl -s https://operatorhub.io/install/cloudnative-pg.yaml |
			yq '.metadata.name = "pg" | .spec.installPlanApproval = "Manual"' | kubectl apply -f -
		sleep 30
		kubectl patch -n operators $(kubectl get installplans -n operators -o name) --type=merge \
			-p '{"spec":{"approved":true}}'
		sleep 60
		kubectl apply -f https://oplab.example/cloudnative-pg/sample.yaml`)
	checkContains(t, rebuild(t, original.download()).run("kubectl get clusters"), "cluster-example")
}

func TestChangesToOtherObjectsAreRepeated(t *testing.T) {
	t.Parallel()
	original := newLab(t, certManager, "curl -s "+cnpg+" | sed 's/replicas: 1$/replicas: 2/' | kubectl apply -f -", `
		kubectl taint node dev-control-plane node-role.kubernetes.io/control-plane-
		kubectl cordon dev-worker2
		kubectl annotate storageclass standard storageclass.kubernetes.io/is-default-class-
		kubectl set image deployment/cm-cert-manager -n certs '*=quay.io/jetstack/cert-manager-controller:v1.21.0'
		kubectl delete validatingwebhookconfiguration cnpg-validating-webhook-configuration
		kubectl delete service cm-cert-manager -n certs
		kubectl label namespace certs team=security
		kubectl patch crd clusters.postgresql.cnpg.io --type=json -p '[
			{"op": "add", "path": "/spec/names/shortNames", "value": ["pg"]},
			{"op": "add", "path": "/spec/versions/0/additionalPrinterColumns/-",
				"value": {"name": "A", "type": "string", "jsonPath": ".a"}}]'
		kubectl delete clusterrole view
		kubectl create deployment web --image=nginx; sleep 5
		kubectl label pods -l app=web debug=true
		kubectl create deployment left --image=nginx; sleep 5
		kubectl delete deployment left --cascade=orphan
		kubectl create configmap stuck
		kubectl patch configmap stuck -p '{"metadata":{"finalizers":["example.com/hold"]}}'
		kubectl delete configmap stuck --wait=false`)
	file := original.download()
	checkContains(t, file, "ConfigMap default/stuck is being deleted", "You deleted ClusterRole view",
		"Your change to Pod default/web-", "!openAPIV3Schema")
	rebuilt := rebuild(t, file)
	for _, query := range []string{
		"kubectl get nodes -o jsonpath='{range .items[*]}{.spec.unschedulable} {.spec.taints[*].key};{end}'",
		"kubectl get storageclass standard -o jsonpath='{.metadata.annotations}'",
		"kubectl get deployments -A -o jsonpath='{.items[*].spec}'",
		"kubectl get validatingwebhookconfigurations,services -A -o name",
		"kubectl get crd clusters.postgresql.cnpg.io -o jsonpath='{.spec}'",
		"kubectl get namespaces -l team=security -o name",
		"kubectl get replicasets -l app=left -o name",
	} {
		checkEqual(t, query, rebuilt.run(query), original.run(query))
	}
}

func TestAnObjectThatItsCRDNoLongerAcceptsIsNamedAndComesLast(t *testing.T) {
	t.Parallel()
	file := newLab(t, ownObjects(t), `
		kubectl apply -f - <<< '{apiVersion: shop.example/v1, kind: Snack, metadata: {name: careless}}'
		kubectl patch crd snacks.shop.example --type=json \
			-p '[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/required", "value": ["spec"]}]'
	`).download()
	checkContains(t, file, "Snack default/careless no longer matches", "!shop/crisps no longer")
	corrected := file + "spec: {}\n"
	checkContains(t, rebuild(t, corrected, "SECRET_SHOP_DB_PASSWORD=a").run("kubectl get snacks -A"), "careless",
		"crisps")
}

func TestAnObjectThatOnlySharesAProjectsNameIsTheUsersOwn(t *testing.T) {
	t.Parallel()
	file := newLab(t, `
		curl -s `+cnpg+` > /dev/null; kubectl create namespace cnpg-system`, `
		kubectl create deployment cnpg-controller-manager -n cnpg-system --image=nginx`).download()
	checkContains(t, file, "kind: Namespace", "kind: Deployment", "!"+cnpg)
}

func TestAClusterSavedWithoutSourcesGivesTheSameFile(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	l := newLab(t, certManager, "curl -s "+cnpg+" | kubectl apply -f -", ownObjects(t), `
		kubectl label node dev-worker disk=ssd
		kubectl scale deployment cnpg-controller-manager -n cnpg-system --replicas=0`)
	want := l.download()
	checkEqual(t, "the file", l.withoutSources().download(), want)
	checkEqual(t, "a shared copy's file", l.withoutSources().shared().download(), want)
}

func TestTheManifestOfAnEarlierReleaseIsNotAChange(t *testing.T) {
	t.Parallel()
	l := newLab(t, `
		curl -s `+cnpg+` | sed 's/persistentvolumeclaims/limitranges/' | kubectl apply --server-side -f -
		sleep 5
		kubectl label serviceaccount cnpg-manager -n cnpg-system team=shop`)
	checkContains(t, l.download(), "kubectl patch clusterrole/cnpg-manager", "!earlier release")
	checkContains(t, l.withoutSources().download(),
		"earlier release", "kubectl patch serviceaccount/cnpg-manager", "!kubectl patch clusterrole")
}

func TestTheDefaultObjectsAreNotInTheFile(t *testing.T) {
	t.Parallel()
	empty := newLab(t).download()
	checkContains(t, empty, "!kubectl", "!kind:", "!You deleted", "!You changed")
	// Reading a Lease renews it, and a CRD and a Service get objects that the API server looks after.
	used := newLab(t, `
		kubectl apply -f https://oplab.example/database/crds.yaml
		kubectl create service clusterip web --tcp=80
		sleep 5m
		kubectl get leases,apiservices,ipaddresses,servicecidrs,flowschemas,csinodes,pods -A
		kubectl delete pod etcd-dev-control-plane -n kube-system
		kubectl delete crd databases.example.com
		kubectl delete service web`)
	checkEqual(t, "the file", used.download(), empty)
	checkEqual(t, "a shared copy's file", used.shared().download(), empty)
}

func TestAClusterSavedWithoutOriginsIsRebuilt(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	packed, err := os.Open("../../../sim/testdata/format-1.json.gz")
	must(t, err)
	defer func() { must(t, packed.Close()) }()
	saved, err := gzip.NewReader(packed)
	must(t, err)
	var snapshot sim.Snapshot
	must(t, json.NewDecoder(saved).Decode(&snapshot))
	file := labOn(t, snapshot.Fork(), nil).download()
	checkContains(t, file, "-f "+cnpg, "kind: Certificate\n", "!PRIVATE KEY", "!kind: Pod", "!kind: Secret",
		"!kubectl patch", "!APIService", "!Lease", "!system:", "!You deleted", "!You changed")
	checkContains(t, rebuild(t, file).run("kubectl get certificates,clusters,flighttickets"), "web", "cluster-example",
		"holiday")
}

func TestWhatAConnectedOperatorMadeIsLeftToIt(t *testing.T) {
	t.Parallel()
	l := newLab(t, "kubectl create configmap parent")
	for name, program := range map[string]string{"child": "memcached-operator/v1", "by-hand": "kubectl/v1.34"} {
		config := l.cluster.Config()
		config.UserAgent = program
		configMaps := corev1client.NewForConfigOrDie(config).ConfigMaps("default")
		parent, err := configMaps.Get(t.Context(), "parent", metav1.GetOptions{})
		must(t, err)
		owner := metav1.NewControllerRef(parent, corev1.SchemeGroupVersion.WithKind("ConfigMap"))
		child := &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{*owner}},
		}
		_, err = configMaps.Create(t.Context(), child, metav1.CreateOptions{})
		must(t, err)
	}
	checkContains(t, l.shared().download(),
		"ConfigMap default/child is not in this file. The program memcached-operator created it",
		"name: by-hand", "!name: child")
}

func TestANameCannotBecomeACommand(t *testing.T) {
	t.Parallel()
	file := newLab(t, `
		name=$'a\'b $(kubectl create cm bad1)\n#   kubectl create cm bad2\n---\n'
		jq -n --arg name "$name" --arg uid "$(kubectl get namespace default -o jsonpath='{.metadata.uid}')" '{
			apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole",
			metadata: {name: $name,
				ownerReferences: [{apiVersion: "v1", kind: "Namespace", name: "default", uid: $uid}]}
		}' | kubectl create -f -
		kubectl annotate node dev-worker note="$name"$'\u0085'`).download()
	rebuilt := rebuild(t, file)
	checkContains(t, rebuilt.run("kubectl get configmaps"), "!bad")
	checkEqual(t, "the rebuilt cluster's file", rebuilt.download(), file)
}
