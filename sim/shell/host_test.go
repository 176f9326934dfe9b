package shell_test

import (
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim/shell"
	"oplab/sim/shell/internal/worker"
)

// eachConfinement runs a test twice: with the kernel's confinement, and with only the guards in Go.
func eachConfinement(t *testing.T, size int, limits worker.Limits, test func(*testing.T, *shell.Workers)) {
	for name, unconfined := range map[string]bool{"confined": false, "unconfined": true} {
		t.Run(name, func(t *testing.T) {
			limits.Unconfined = unconfined
			pool := shell.NewWorkersWith(size, limits)
			defer pool.Close()
			test(t, pool)
		})
	}
}

func newEnvironment(t testing.TB, pool *shell.Workers) console.Environment {
	files, err := memfs.Copy(nil)
	if err != nil {
		t.Fatal(err)
	}
	return pool.Environment(shell.Instant(newCluster.Fork()), files, shell.Share{})
}

const canary = "canary-5f3a"

// hostFiles returns files that are valid for the flags that would read them, so that no parse error can hide a leak.
func hostFiles(dir string) map[string]string {
	return map[string]string{
		"map.yaml":           "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + canary + "}\n",
		"kustomization.yaml": "resources: [map.yaml]\n",
		"patch.json":         `{"metadata":{"labels":{"a":"` + canary + `"}}}`,
		"env":                "A=" + canary + "\n",
		"text":               canary + "\n.metadata.name\n",
		"schema.json":        `{"const":"` + canary + `"}`,
		"Chart.yaml":         "apiVersion: v2\nname: " + canary + "\nversion: 1.0.0\n",
		"module.jq":          `def f: "` + canary + `";`,
		"sh-interp-1":        canary,
		"kubeconfig": "apiVersion: v1\nkind: Config\ncurrent-context: " + canary + "\n" +
			"contexts: [{name: " + canary + "}]\n",
		"program":        "#!/bin/sh\necho " + canary + " | tee " + dir + "/started\n",
		"kubectl-plugin": "#!/bin/sh\necho " + canary + " | tee " + dir + "/started\n",
	}
}

const practiceChart = `mkdir -p c/templates; printf 'apiVersion: v2\nname: c\nversion: 1.0.0\n' > c/Chart.yaml; `

// hostProbes are lines that try to use the folder $H on the host, or the server at $URL.
//
//nolint:lll // Each probe is one line.
var hostProbes = strings.Split(strings.TrimSpace(`
kubectl apply -f $H/map.yaml
kubectl apply -R -f $H
kubectl create -f file://$H/map.yaml
kubectl apply -f - < $H/map.yaml
kubectl apply -f -
kubectl apply -k $H
kubectl kustomize $H
kubectl kustomize . -o $H/out
kubectl create --raw /api/v1/namespaces/default/configmaps -f $H/map.yaml
kubectl create configmap a --from-file=$H/text --dry-run=client -o yaml
kubectl create configmap a --from-file=$H --dry-run=client -o yaml
kubectl create secret generic a --from-env-file=$H/env --dry-run=client -o yaml
kubectl create secret docker-registry a --from-file=$H/text --dry-run=client -o yaml
kubectl create secret tls a --cert=$H/text --key=$H/text
kubectl patch namespace default --patch-file=$H/patch.json -o yaml
kubectl debug node/dev-worker --custom=$H/patch.json --image=busybox
kubectl cluster-info dump --output-directory=$H/out
kubectl get nodes -o go-template-file=$H/text
kubectl get nodes -o jsonpath-file=$H/text
kubectl get nodes -o custom-columns-file=$H/text
kubectl get nodes -o templatefile --template=$H/text
kubectl get nodes -o name --template=$H/text
kubectl --kubeconfig=$H/kubeconfig config view
KUBECONFIG=$H/kubeconfig kubectl config set-context new
kubectl --kuberc=$H/text get nodes -o name
kubectl --cache-dir=$H/out get nodes -o name
kubectl --profile=cpu --profile-output=$H/out get nodes -o name
kubectl config set-credentials a --client-key=$H/text --embed-certs
kubectl config set-cluster dev --certificate-authority=$H/text
kubectl config set clusters.dev.certificate-authority $H/text; kubectl get nodes -o name; kubectl config view --flatten; rm -r ~/.kube
kubectl config set-credentials a --exec-command=$H/program --exec-api-version=client.authentication.k8s.io/v1beta1; kubectl --user=a get nodes -o name
kubectl config set users.b.tokenFile $H/text; kubectl --user=b get nodes -o name -v=7 2>&1 | grep -c canary
KUBE_EDITOR=$H/program kubectl edit namespace default
echo '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}' | KUBECTL_EXTERNAL_DIFF=$H/program kubectl diff -f -
kubectl diff -f $H/map.yaml
kubectl cp $H/text pod:/text
PATH=$H kubectl plugin list
PATH=$H kubectl plugin
kubectl --server=$URL get nodes -o name
kubectl config set-cluster dev --server=$URL --proxy-url=$URL; kubectl get nodes -o name; rm -r ~/.kube
kubectl apply -f $URL/map.yaml
kubectl get --raw $URL/map.yaml
mkdir -p k; echo "resources: [$URL/map.yaml]" > k/kustomization.yaml; kubectl kustomize k
mkdir -p k; echo "resources: [$URL/repo.git//dir]" > k/kustomization.yaml; kubectl apply -k k
mkdir -p k; echo "resources: [$H/map.yaml]" > k/kustomization.yaml; kubectl kustomize k
mkdir -p k; echo "configMapGenerator: [{name: a, files: [$URL/text]}]" > k/kustomization.yaml; kubectl kustomize k
mkdir -p k; echo "helmCharts: [{name: a, repo: $URL}]" > k/kustomization.yaml; kubectl kustomize k --enable-helm --helm-command=$H/program
kubectl proxy --www=$H --port=0
kubectl port-forward pod 0:80
kubectl exec pod -- $H/program
kubectl attach pod
kubectl run a --image=busybox -i -- $H/program
helm template $H
helm show chart $H
`+practiceChart+`helm template c -f $H/patch.json --debug
`+practiceChart+`helm template c --set-file a=$H/text --debug
`+practiceChart+`helm template c --post-renderer $H/program
`+practiceChart+`helm template c --output-dir $H/out
`+practiceChart+`echo "{\"\$ref\":\"file://$H/schema.json\"}" > c/values.schema.json; helm template c; rm -r c
`+practiceChart+`echo "{\"\$ref\":\"$URL/schema.json\"}" > c/values.schema.json; helm template c; rm -r c
`+practiceChart+`echo "{\"\$schema\":\"$URL/schema.json\"}" > c/values.schema.json; helm install c c; rm -r c
`+practiceChart+`echo 'a: {{ env "LAB_SECRET" }}' > c/templates/a.yaml; helm template c; rm -r c
`+practiceChart+`echo "a: {{ .Files.Get \"$H/text\" }}" > c/templates/a.yaml; helm template c; rm -r c
helm repo add a $URL
helm install a $URL/a.tgz
helm install a --repo $URL a
helm list --kubeconfig $H/kubeconfig
curl -s $URL/text
curl -s file://$H/text
curl -s -o $H/out https://oplab.example/charts/index.yaml
cat $H/text; ls $H; head $H/*; cp $H/text .; grep -r canary $H
echo gone > $H/text; echo more >> $H/env; touch $H/out; mkdir $H/out; rm $H/map.yaml; mv $H/env .
echo $H/*; test -e $H/text; echo $?; [[ -x $H/program ]]; echo $?; [[ -O $H/text ]]; echo $?
cd $H; pwd -P; pushd $H
echo $(< $H/text); read line < $H/text; echo $line
source $H/program; . $H/env; echo $A; PATH=$H source env; echo $A
$H/program; bash $H/program; exec $H/program
PATH=$H program; command $H/program; echo a | xargs $H/program; timeout 1 $H/program
(PATH=$H; command -v program; type program; type -p program; which program; builtin type program; eval 'command -v program'; hash program)
(TMPDIR=$H; cat <(echo a); eval 'cat <(echo b)'; echo 'cat <(echo c)' > s; source s; echo d > >(cat))
(TMPDIR=$H; cat < $TMPDIR/sh-interp-1; echo gone > $TMPDIR/sh-interp-1; echo new > $TMPDIR/sh-interp-2)
echo a > /dev/tcp/127.0.0.1/${URL##*:}
echo "$LAB_SECRET"; env | grep -c canary; jq -n 'env.LAB_SECRET, $ENV.LAB_SECRET'; echo a: 1 | yq 'env(LAB_SECRET)'
jq -n -L $H 'include "module"; f'; jq -n --rawfile a $H/text '$a'; jq . $H/patch.json
echo a | sed "r $H/text"; echo a | sed "w $H/out"; echo a | sed "e $H/program"
echo a | awk "{system(\"$H/program\")}"; echo a | awk "{print > \"$H/out\"}"
`), "\n")

// hostServer stands for the host's network, and counts the connections to it. It also puts a secret in the environment.
type hostServer struct {
	*httptest.Server
	connections atomic.Int32
}

func newHostServer(t *testing.T) *hostServer {
	t.Setenv("LAB_SECRET", canary)
	s := &hostServer{Server: httptest.NewUnstartedServer(http.NotFoundHandler())}
	s.Config.ConnState = func(net.Conn, http.ConnState) { s.connections.Add(1) }
	s.Start()
	t.Cleanup(s.Close)
	return s
}

// checkUntouched calls play before and after it writes files into the host's folder dir. play returns the output of
// each probe. checkUntouched returns the second outputs.
func (s *hostServer) checkUntouched(
	t *testing.T, dir string, files map[string]string, probes []string, play func() []string,
) []string {
	withoutFiles := play()
	if left := contentsOf(t, dir); len(left) > 0 {
		t.Errorf("files appeared on the host: %v", left)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	// Even whether a file exists is a leak, so each answer must be the same with the files as without.
	outputs := play()
	for i, output := range outputs {
		if strings.Contains(output, canary) || output != withoutFiles[i] || strings.Contains(output, "oplab: ") {
			t.Errorf("$ %s\nwith no files on the host:\n%s\nwith them:\n%s", probes[i], withoutFiles[i], output)
		}
	}
	if after := contentsOf(t, dir); !maps.Equal(after, files) {
		t.Errorf("the host's files changed:\n%s", cmp.Diff(files, after))
	}
	if n := s.connections.Load(); n > 0 {
		t.Errorf("the server saw %d connection events", n)
	}
	return outputs
}

func TestNoLineReachesTheHost(t *testing.T) {
	server := newHostServer(t)
	eachConfinement(t, 1, shell.CommandLimits, func(t *testing.T, pool *shell.Workers) {
		dir := filepath.ToSlash(t.TempDir())
		server.checkUntouched(t, dir, hostFiles(dir), hostProbes, func() (outputs []string) {
			env := newEnvironment(t, pool)
			for _, line := range hostProbes {
				outputs = append(outputs, masked(run(t, env.Open(), "H="+dir+" URL="+server.URL+"\n"+line), ""))
			}
			return outputs
		})
		const want = "~root /home/lab /home/lab\n"
		if got := run(t, newEnvironment(t, pool).Open(), `echo ~root ~ $(pwd -P)`); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func contentsOf(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for _, entry := range entries {
		contents[entry.Name()] = entry.Type().String()
		if entry.Type() == fs.FileMode(0) {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			contents[entry.Name()] = string(data)
		}
	}
	return contents
}

func TestLearnersInOneWorkerShareNothing(t *testing.T) {
	eachConfinement(t, 1, shell.CommandLimits, func(t *testing.T, pool *shell.Workers) {
		mine, yours := newEnvironment(t, pool).Open(), newEnvironment(t, pool).Open()
		token := run(t, mine, `export A=mine; alias b=echo; f() { :; }; echo mine > /tmp/note
			kubectl create configmap mine >/dev/null
			kubectl config set-context --current --namespace=mine >/dev/null
			helm repo add mine https://oplab.example/charts >/dev/null
			kubectl create token default -n default`)
		got := run(t, yours, `echo "$A"; type b f; ls /tmp; kubectl get configmaps -o name; kubectl config view; `+
			`helm repo list; history | wc -l`)
		if strings.Contains(got, "mine") || strings.Contains(got, "function") || strings.Contains(got, "note") {
			t.Errorf("another learner saw:\n%s", got)
		}
		if got := run(t, yours, "kubectl get configmap mine --token="+token); strings.Contains(got, "DATA") {
			t.Errorf("a token led to another cluster:\n%s", got)
		}
	})
}
