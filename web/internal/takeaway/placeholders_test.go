package takeaway_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"oplab/sim/shell"
)

// specialCharacters has the characters that mean something to YAML, JSON, a shell, sed or the file itself.
const specialCharacters = " a\"b'c\\d\\n & #e: {f} $(g) `h` ${SECRET_DEFAULT_S_PIN} \t\r \n---\n\x01é😀 \u2028 /\n"

const objectsWithCopies = `
	kubectl create secret generic s --from-literal=password=Hunter2-db --from-literal=pin=864213
	kubectl create deployment web --image=nginx -- serve --password=Hunter2-db '${HOME}' '${SECRET_DEFAULT_S_OTHER}'
	kubectl patch secret s -p '{"stringData":{"other":"Another-1"}}'
	kubectl create configmap c --from-literal=file=$'a: b\npassword: Hunter2-db\n' \
		--from-literal=header="Basic $(printf me:Hunter2-db | base64)"
	kubectl create priorityclass p --value=864213
	kubectl annotate node dev-worker note="it's Hunter2-db"`

func TestTheStepsPutAnyValueIntoObjectsAndPatches(t *testing.T) {
	t.Parallel()
	file := newLab(t, objectsWithCopies).download()
	checkContains(t, file, `Set BASE64_WITH_SECRET_DEFAULT_S_PASSWORD to the text "me:VALUE" in base64, `+
		"where VALUE is the value of the key password in the Secret default/s. It is used in: ConfigMap default/c.")
	rebuilt := rebuild(t, file, setAll(file, "42"), "SECRET_DEFAULT_S_PASSWORD="+shellQuoted(specialCharacters))
	for query, want := range map[string]string{
		"deployment web -o jsonpath='{.spec..command[*]}'": "serve --password=" + specialCharacters +
			" ${HOME} ${SECRET_DEFAULT_S_OTHER}",
		"configmap c -o jsonpath='{.data.file}{.data.header}'": "a: b\npassword: " + specialCharacters +
			"\nBasic 42",
		"priorityclass p -o jsonpath='{.value}'":                     "42",
		"node dev-worker -o jsonpath='{.metadata.annotations.note}'": "it's " + specialCharacters,
	} {
		checkEqual(t, query, rebuilt.run("kubectl get "+query), want)
	}
}

func TestNothingIsAppliedWhileAVariableIsMissing(t *testing.T) {
	t.Parallel()
	file := newLab(t, objectsWithCopies).download()
	// The last commands are also run without the checks, as they would be by a person who continues after an error.
	_, afterChecks, _ := strings.Cut(stepsOf(file), "jq -n empty\n")
	for _, steps := range []string{"set -e\n" + stepsOf(file), afterChecks} {
		l := newLab(t)
		script := setAll(file, "42") + "unset SECRET_DEFAULT_S_PASSWORD\n" + steps
		status, err := shell.New(l.cluster, fstest.MapFS{"manifests.yaml": {Data: []byte(file)}}).
			Run(t.Context(), script, io.Discard, io.Discard)
		if status == 0 || err != nil {
			t.Errorf("the status is %d, and the error is %v", status, err)
		}
		checkContains(t, l.run("kubectl get deployments,secrets,nodes -o yaml"), "!kind: Deployment", "!kind: Secret",
			"!note:")
	}
}

func TestAValueThatApplyWouldChangeIsRefused(t *testing.T) {
	t.Parallel()
	file := newLab(t, objectsWithCopies).download()
	l := labOn(t, emptyCluster().Fork(), fstest.MapFS{"manifests.yaml": {Data: []byte(file)}})
	var out strings.Builder
	status, err := l.shell.Run(t.Context(), "set -e\n"+setAll(file, "a\u0085b")+stepsOf(file), &out, &out)
	if status == 0 || err != nil {
		t.Errorf("the status is %d, and the error is %v", status, err)
	}
	checkContains(t, out.String(), "has the character U+0085", "!patched", "!applied")
}

func TestTheStepsFillInAManifestWithRealBashAndJq(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	long := "a" + strings.Repeat("é", 9000)
	file := newLab(t, `
		kubectl create secret generic s --from-literal=password=Hunter2-db --from-literal=pin=864213
		kubectl create configmap c --from-literal=copy='😀 Hunter2-db 864213' --from-literal=long=`+long).download()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "manifests.yaml"), []byte(file), 0o600))
	const printingKubectl = `kubectl() { if [ "$1" = apply ]; then cat; fi; }` + "\n"
	bash := exec.CommandContext(t.Context(), "bash", "-ec",
		printingKubectl+setAll(file, specialCharacters)+stepsOf(file))
	bash.Dir = dir
	bash.Stderr = t.Output()
	applied, err := bash.Output()
	must(t, err)
	var configMap corev1.ConfigMap
	must(t, yaml.Unmarshal(applied, &configMap))
	checkEqual(t, "the copy", configMap.Data["copy"], "😀 "+specialCharacters+" "+specialCharacters)
	checkEqual(t, "the long line", configMap.Data["long"], long)
}
