package sim_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"oplab/sim"
)

// doubling returns an expression that compares a value with 2^n parts. Its CEL cost grows only with n.
func doubling(n int) string { return "[1]" + strings.Repeat(".map(a, [a, a])", n) + ".all(a, a == a)" }

const (
	tooLarge = "the lab does not accept an expression that could build a value with more than 100000 parts"

	admissionAPI  = "/apis/admissionregistration.k8s.io/v1/"
	configMapRule = `{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}`
	configMaps    = "/api/v1/namespaces/default/configmaps"
	newConfigMap  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}"

	policyBinding = `
apiVersion: admissionregistration.k8s.io/v1
kind: %sAdmissionPolicyBinding
metadata: {name: checks.example.com}
spec: {policyName: checks.example.com, %s}`

	ruleDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: checks.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Check, plural: checks}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, x-kubernetes-validations: [%s]}`
	newCheck = "{apiVersion: example.com/v1, kind: Check, metadata: {name: new}, spec: {}}"
)

// expressionPlaces has each kind of object that holds CEL. Each manifest has EXPRESSION in place of a condition.
var expressionPlaces = map[string]struct {
	collection, manifest string
	// companion is applied after the manifest. The expression is evaluated when subject is sent to subjects.
	companion, subjects, subject string
}{
	"validating policy": {admissionAPI + "validatingadmissionpolicies", `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: checks.example.com}
spec:
  matchConstraints: {resourceRules: [` + configMapRule + `]}
  validations: [{expression: "EXPRESSION"}]`,
		fmt.Sprintf(policyBinding, "Validating", "validationActions: [Deny]"), configMaps, newConfigMap},
	"mutating policy": {admissionAPI + "mutatingadmissionpolicies", `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: checks.example.com}
spec:
  reinvocationPolicy: Never
  matchConstraints: {resourceRules: [` + configMapRule + `]}
  variables: [{name: passed, expression: "EXPRESSION"}]
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/immutable', value: variables.passed}]"}`,
		fmt.Sprintf(policyBinding, "Mutating", ""), configMaps, newConfigMap},
	"webhook": {admissionAPI + "validatingwebhookconfigurations", `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: checks.example.com}
webhooks:
- name: checks.example.com
  rules: [` + configMapRule + `]
  sideEffects: None
  admissionReviewVersions: [v1]
  clientConfig: {service: {name: checks, namespace: default}}
  matchConditions: [{name: never, expression: "!EXPRESSION"}]`,
		"", configMaps, newConfigMap},
	"rule": {"/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
		fmt.Sprintf(ruleDefinition, `{rule: "EXPRESSION"}`),
		"", "/apis/example.com/v1/checks", newCheck},
	"message of a rule": {"/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
		fmt.Sprintf(ruleDefinition, `{rule: "true", messageExpression: "EXPRESSION ? 'yes' : 'no'"}`),
		"", "/apis/example.com/v1/checks", newCheck},
}

func TestAnExpressionThatDoublesAValueIsRefusedWhenItIsWritten(t *testing.T) {
	for name, place := range expressionPlaces {
		t.Run(name, func(t *testing.T) {
			c := empty.Fork()
			large := strings.Replace(place.manifest, "EXPRESSION", doubling(20), 1)
			code, answer := request(t, c, http.MethodPost, place.collection, "application/yaml", large)
			if code != http.StatusUnprocessableEntity || !strings.Contains(answer, tooLarge) {
				t.Errorf("the create got %d: %s", code, answer)
			}

			apply(t, c, strings.Replace(place.manifest, "EXPRESSION", doubling(5), 1))
			apply(t, c, place.companion)
			code, answer = request(t, c, http.MethodPost, place.subjects, "application/yaml", place.subject)
			if code != http.StatusCreated {
				t.Errorf("with a small value, the request got %d: %s", code, answer)
			}

			path := place.collection + "/checks.example.com?fieldManager=test"
			code, answer = request(t, c, http.MethodPatch, path, "application/apply-patch+yaml", large)
			if code != http.StatusUnprocessableEntity || !strings.Contains(answer, tooLarge) {
				t.Errorf("the update got %d: %s", code, answer)
			}
		})
	}
}

func TestASavedExpressionThatDoublesAValueIsNotEvaluated(t *testing.T) {
	for name, place := range expressionPlaces {
		t.Run(name, func(t *testing.T) {
			c := empty.Fork()
			apply(t, c, strings.Replace(place.manifest, "EXPRESSION", doubling(5), 1))
			apply(t, c, place.companion)
			saved, err := c.Snapshot().MarshalJSON()
			must(t, err)
			var snapshot sim.Snapshot
			must(t, snapshot.UnmarshalJSON(bytes.ReplaceAll(saved, []byte(doubling(5)), []byte(doubling(20)))))
			c = snapshot.Fork()

			code, answer := request(t, c, http.MethodPost, place.subjects, "application/yaml", place.subject)
			if code < http.StatusBadRequest || !strings.Contains(answer, tooLarge) {
				t.Errorf("the request got %d: %s", code, answer)
			}
			if code, answer = send(t, c, http.MethodGet, place.subjects, ""); code != http.StatusOK {
				t.Errorf("the list got %d: %s", code, answer)
			}
			path := place.collection + "/checks.example.com"
			send(t, c, http.MethodDelete, path, "")
			c.Settle(time.Minute)
			if code, answer = send(t, c, http.MethodGet, path, ""); code != http.StatusNotFound {
				t.Errorf("after the deletion, a read got %d: %s", code, answer)
			}
		})
	}
}

func TestAnExpressionThatMultipliesALargeInputIsStopped(t *testing.T) {
	const costly, large = "cost limit exceeded", "on such large values"
	text := strings.Repeat("x", 60_000)
	for expression, want := range map[string]string{
		"S.replace('', S) != ''":                                      large,
		"S.split('').join(S) != ''":                                   large,
		"S.split('').distinct() != []":                                "is forbidden",
		"sets.intersects(S.split(''), S.upperAscii().split(''))":      "is forbidden",
		"[S.split('')].all(l, [l.map(x, l)].all(m, m == m))":          costly,
		"'%s'.format([S.split('').map(x, S)]) != ''":                  costly,
		"S.split('').transformMap(i, x, S) != {}":                     costly,
		"S.replace('x', 'yy').split('', 2000).map(x, x).join() != ''": "",
	} {
		for _, name := range []string{"validating policy", "webhook"} {
			place, c := expressionPlaces[name], empty.Fork()
			apply(t, c, strings.Replace(place.manifest, "EXPRESSION",
				"("+strings.ReplaceAll(expression, "S", "string(object.data.a)")+")", 1))
			apply(t, c, place.companion)
			code, answer := send(t, c, http.MethodPost, configMaps, `{"metadata":{"name":"a"},"data":{"a":"`+text+`"}}`)
			if !strings.Contains(answer, want) || (want == "") != (code == http.StatusCreated) {
				t.Errorf("%s in a %s got %d: %.300s", expression, name, code, answer)
			}
		}
	}

	c := empty.Fork()
	definition := fmt.Sprintf(ruleDefinition, `{rule: "self.a.replace('', self.a).startsWith('x')"}`)
	apply(t, c, strings.Replace(definition, "spec: {type: object,",
		"spec: {type: object, properties: {a: {type: string, maxLength: 5000}},", 1))
	_, answer := request(t, c, http.MethodPost, "/apis/example.com/v1/checks", "application/yaml",
		strings.Replace(newCheck, "spec: {}", "spec: {a: "+text[:5000]+"}", 1))
	if !strings.Contains(answer, large) {
		t.Errorf("a CRD's rule got %.300s", answer)
	}
}
