package kit

import (
	"fmt"
	"strings"
	"text/template"
)

// templateFuncs write the parts that every install manifest repeats.
var templateFuncs = template.FuncMap{
	"list":      splitList,
	"namespace": namespaceHeader,
	"object":    objectHeader,
	"rule":      policyRule,
	"bind":      roleBinding,
	"pods":      podTemplateHeader,
}

// splitList splits a text at spaces. If the text has no spaces, it splits the text at commas.
func splitList(text string) []string {
	if strings.Contains(text, " ") {
		return strings.Fields(text)
	}
	return strings.Split(text, ",")
}

// objectHeader starts a document. It leaves out an empty namespace.
func objectHeader(apiVersion, kind, namespace, name string) string {
	text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s", apiVersion, kind, name)
	if namespace != "" {
		text += "\n  namespace: " + namespace
	}
	return text
}

func namespaceHeader(name string) string { return objectHeader("v1", "Namespace", "", name) }

var verbSets = strings.NewReplacer("read", "get list watch", "write", "get list watch create update patch delete")

// policyRule writes one rule of a role. Resources and verbs are separated by spaces.
// Among the verbs, "read" and "write" stand for the usual sets of verbs.
func policyRule(group, resources, verbs string) string {
	const format = "- apiGroups: [%q]\n    resources: [%s]\n    verbs: [%s]"
	return fmt.Sprintf(format, group, flowItems(resources), flowItems(verbSets.Replace(verbs)))
}

// flowItems turns names that are separated by spaces into the items of a YAML flow sequence.
func flowItems(names string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(names), ", "), "*", `"*"`)
}

// roleBinding writes a binding that gives a Role or a ClusterRole to a ServiceAccount.
// The account has the form NAMESPACE/NAME, where the namespace may be empty.
func roleBinding(kind, namespace, name, role, account string) string {
	accountNamespace, accountName, _ := strings.Cut(account, "/")
	text := objectHeader("rbac.authorization.k8s.io/v1", kind+"Binding", namespace, name)
	text += fmt.Sprintf("\nroleRef:\n  apiGroup: rbac.authorization.k8s.io\n  kind: %s\n  name: %s", kind, role)
	text += "\nsubjects:\n  - kind: ServiceAccount\n    name: " + accountName
	if accountNamespace != "" {
		text += "\n    namespace: " + accountNamespace
	}
	return text
}

// podTemplateHeader writes a workload's selector, and its pod template up to the pod's spec.
func podTemplateHeader(label string) string {
	return fmt.Sprintf("selector:\n    matchLabels:\n      %[1]s\n"+
		"  template:\n    metadata:\n      labels:\n        %[1]s\n    spec:", label)
}
