package takeaway_test

import (
	"encoding/base64"
	"io"
	"testing"
	"testing/fstest"

	"oplab/sim/shell"
)

// checkHidden checks that a file contains none of the values, either as plain text or in base64.
func checkHidden(t *testing.T, file string, values ...string) {
	t.Helper()
	for _, value := range values {
		checkContains(t, file, "!"+value, "!"+base64.RawStdEncoding.EncodeToString([]byte(value)))
	}
}

func TestASecretBecomesACommandWithPlaceholders(t *testing.T) {
	t.Parallel()
	l := newLab(t, `
		kubectl create secret docker-registry reg --docker-server=https://index.example/v1/ \
			--docker-username=me --docker-password=S3cr3t
		kubectl apply -f - <<< '{apiVersion: v1, kind: Secret, metadata: {name: applied, labels: {a: b}},
			stringData: {pin: "8642"}}'`)
	file := l.download()
	checkHidden(t, file, "S3cr3t", "me:S3cr3t", "8642")
	checkHidden(t, l.withoutSources().download(), "S3cr3t", "me:S3cr3t", "8642")

	rebuilt := rebuild(t, file,
		`SECRET_DEFAULT_REG_DOCKERCONFIGJSON='{"auths":{}}'`, `SECRET_DEFAULT_APPLIED_PIN='a "b", c'`)
	checkContains(t, rebuilt.run("kubectl get secret reg"), "kubernetes.io/dockerconfigjson")
	checkContains(t, rebuilt.run("kubectl get secret -l a=b -o jsonpath='{.items[0].data.pin}' | base64 -d"),
		`a "b", c`)

	unset := newLab(t)
	status, err := shell.New(unset.cluster, fstest.MapFS{"manifests.yaml": {Data: []byte(file)}}).
		Run(t.Context(), stepsOf(file), io.Discard, io.Discard)
	if secrets := unset.run("kubectl get secrets -o name"); status == 0 || err != nil || secrets != "" {
		t.Errorf("with no placeholder set, the status is %d, the error is %v, and these exist: %s",
			status, err, secrets)
	}
}

func TestACopyOfASecretsValueBecomesAPlaceholder(t *testing.T) {
	t.Parallel()
	l := newLab(t, `
		kubectl create secret generic db --from-literal=password='p@ss/W0rd&1' --from-literal=token=abc \
			--from-literal=config='{"db":{"password":"Inner pass 7"}}' --from-literal=url=mysql://me:InUrl-99@db/shop
		kubectl create configmap copies --from-literal=plain='p@ss/W0rd&1' --from-literal=short=abc \
			--from-literal=escaped='https://me:p%40ss%2FW0rd%261@host' --from-literal=inner='Inner pass 7' \
			--from-literal=basic="Basic $(printf 'user:p@ss/W0rd&1' | base64)" --from-literal=public=https://api.example
		kubectl annotate configmap copies saved="$(kubectl get secret db -o json)"
		kubectl run client --image=mysql --env=PASSWORD=InUrl-99 -- --token=abc
		kubectl annotate node dev-worker remember=InUrl-99
		kubectl apply -f https://oplab.example/cloudnative-pg/crds.yaml \
			-f https://oplab.example/cloudnative-pg/operator.yaml
		sleep 30; kubectl apply -f https://oplab.example/cloudnative-pg/sample.yaml; sleep 60
		kubectl create configmap generated --from-literal=user=app \
			--from-literal=password="$(kubectl get secret cluster-example-app -o jsonpath='{.data.password}' |
				base64 -d)"
		kubectl patch secret cluster-example-ca -p '{"stringData":{"extra":"Added-by-hand"}}'`)
	generated := l.run("kubectl get configmap generated -o jsonpath='{.data.password}'")
	file := l.download()
	checkHidden(t, file, "p@ss/W0rd&1", "p%40ss%2FW0rd%261", "user:p@ss/W0rd&1", "Inner pass 7",
		"InUrl-99", "abc", "Added-by-hand", generated)
	checkContains(t, file, "It is used in: ConfigMap default/copies", `plain: "${SECRET_DEFAULT_DB_PASSWORD}"`,
		"https://api.example", "user: app")

	rebuilt := rebuild(t, file, setAll(file, `a "b"`))
	checkContains(t, rebuilt.run("kubectl get secret cluster-example-ca -o jsonpath='{.data.extra}' | base64 -d"),
		`a "b"`)
}

func TestAValueThatAnOperatorCopiedIsLeftOut(t *testing.T) {
	t.Parallel()
	l := newLab(t, `
		kubectl apply -f https://oplab.example/greeting/crds.yaml
		kubectl create secret generic login --from-literal=password=Copied-by-it --from-literal=token=k9x2
		kubectl create clusterrolebinding all --clusterrole=cluster-admin \
			--serviceaccount=greeting-system:greeting-operator
		curl -s https://oplab.example/greeting/operator.yaml | yq 'select(.kind != "ConfigMap")' | kubectl apply -f -
		kubectl create configmap greeting-operator -n greeting-system --from-literal=operator.star='
def reconcile(name):
    text = get("Secret", "login")["data"]["password"]
    apply({"apiVersion": "example.com/v1", "kind": "Greeting", "metadata": {"name": name}, "spec": {"text": text}})
'
		kubectl apply -f https://oplab.example/greeting/sample.yaml
		kubectl apply -f - <<< '{apiVersion: example.com/v1, kind: Greeting,
			metadata: {name: short, namespace: kube-public}, spec: {text: k9x2}}'`)
	file := l.download()
	checkContains(t, l.run("kubectl get greeting hello -o jsonpath='{.spec.text}' | base64 -d"), "Copied-by-it")
	checkHidden(t, file, "Copied-by-it", "k9x2")
}

func TestThePaddingOfBase64IsNotAPassword(t *testing.T) {
	t.Parallel()
	file := newLab(t, `
		kubectl create secret generic signer --from-literal=pem=q3XsHQEhyijRZypw==
		kubectl create configmap script --from-literal='line=a = b'`).download()
	checkContains(t, file, "line: a = b", "!PART_OF", "!q3XsHQEhyijRZypw")
}

func TestASecretThatIsACommonWordBreaksNoManifest(t *testing.T) {
	t.Parallel()
	file := newLab(t, `
		kubectl create secret generic postgres --from-literal=password=postgres --from-literal=other=password
		kubectl create deployment postgres --image=postgres:17
		kubectl set env deployment/postgres --from=secret/postgres --keys=password --prefix=POSTGRES_
		kubectl set env deployment/postgres COPY=postgres`).download()
	checkContains(t, file, "key: password", `value: "${SECRET_DEFAULT_POSTGRES_PASSWORD}"`, "image: postgres:17")
	rebuilt := rebuild(t, file, "SECRET_DEFAULT_POSTGRES_PASSWORD=a SECRET_DEFAULT_POSTGRES_OTHER=b")
	checkContains(t, rebuilt.run("kubectl get deployments"), "1/1")
}

func TestHelmValuesThatMayBeSecretBecomePlaceholders(t *testing.T) {
	t.Parallel()
	original := newLab(t, `
		echo '{unused: From-a-file, "a.b": {c: 1.5}, "c.d": "Has,a\\comma",
			list: [1, {password: In-a-list}]}' > values.yaml
		helm install grafana oci://ghcr.io/grafana/helm-charts/grafana-operator -f values.yaml \
			--set admin.password=Old-password
		helm upgrade grafana oci://ghcr.io/grafana/helm-charts/grafana-operator --reuse-values \
			--set admin.password=From-set --set apiToken=135790
		helm install hello hello --repo https://oplab.example/charts --set replicas=2 \
			--set-literal "message=It's me, Ada"`)
	file := original.download()
	checkHidden(t, file, "From-a-file", "In-a-list", "Old-password", "From-set", "135790")
	rebuilt := rebuild(t, file,
		"VALUE_DEFAULT_GRAFANA_UNUSED=From-a-file VALUE_DEFAULT_GRAFANA_LIST_1_PASSWORD=In-a-list",
		"VALUE_DEFAULT_GRAFANA_ADMIN_PASSWORD=From-set VALUE_DEFAULT_GRAFANA_APITOKEN=135790",
		`VALUE_DEFAULT_GRAFANA_C_D='Has,a\comma'`)
	for _, release := range []string{"grafana", "hello"} {
		query := "helm get values " + release
		checkEqual(t, "the values of "+release, rebuilt.run(query), original.run(query))
	}
}

func TestTheObjectsOfAChartWithNoAddressAreInTheFile(t *testing.T) {
	t.Parallel()
	const install = `
		mkdir -p mine/templates
		echo '{apiVersion: v2, name: mine, version: 0.1.0}' > mine/Chart.yaml
		echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings},
			data: {colour: {{.Values.colour}}, url: "db://me:{{.Values.password}}@db"}}' > mine/templates/settings.yaml
		echo '{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {code: {{.Values.code}}}}' \
			> mine/templates/login.yaml
		helm install mine ./mine --set colour=green,password=From-set,code=Only-in-a-Secret`
	file := newLab(t, install).download()
	checkHidden(t, file, "From-set", "Only-in-a-Secret")
	checkContains(t, file, "has no known address", "colour: green", "db://me:${VALUE_DEFAULT_MINE_PASSWORD}@db")

	rebuilt := rebuild(t, file, "SECRET_DEFAULT_LOGIN_CODE=Only-in-a-Secret VALUE_DEFAULT_MINE_PASSWORD=From-set")
	checkContains(t, rebuilt.run(install), "STATUS: deployed")
}

func TestAReleaseThatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	file := newLab(t, `
		kubectl create secret generic broken --type=helm.sh/release.v1 --from-literal=release=Not-a-release
		kubectl label secret broken name=broken`).download()
	checkContains(t, file, "The Helm release default/broken is not in this file", "!Not-a-release")
}
