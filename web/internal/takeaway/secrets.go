package takeaway

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
)

// createSecret adds the command that creates one of the user's own Secrets, with a placeholder for each value.
// It reports whether its manifest, which has no data, still has to be applied.
//
// The command fails if a placeholder is not set or the Secret exists, so it can neither store a known password
// nor overwrite a real one.
func (e applier) createSecret(o *object.Object, manifest fields) (needsManifest bool) {
	secretType := stringAt(o.Fields(), "type")
	keys := sortedKeys(mapAt(o.Fields(), "data"))
	if len(keys) == 0 || secretType == string(corev1.SecretTypeServiceAccountToken) {
		return true // Kubernetes fills in a ServiceAccount's token.
	}
	command := []string{"kubectl create secret generic " + quote(o.Name) + inNamespace(o.Namespace)}
	if secretType != string(corev1.SecretTypeOpaque) {
		command = append(command, quote("--type="+secretType))
	}
	for _, key := range keys {
		flag := quote("--from-literal=" + key + "=")
		if stringAt(o.Fields(), "data", key) != "" {
			flag += e.file.placeholder(e.redactor.variable(secretSource(o, key)))
		}
		command = append(command, flag)
	}
	e.file.run("Create your Secrets.", strings.Join(command, " "))
	const nameAndNamespace = 2
	return len(mapAt(manifest, "metadata")) > nameAndNamespace || manifest["immutable"] == true
}

// hideSecretData puts placeholders in a patch to a Secret. It returns the start of a command, which fails if a variable
// is not set.
func (e editor) hideSecretData(o *object.Object, changes fields, body *shellJSON) (guard string) {
	data := mapAt(changes, "data")
	for _, key := range sortedKeys(data) {
		if data[key] != nil {
			placeholder := e.file.placeholder(e.redactor.variable(secretSource(o, key)))
			guard += ": " + placeholder + " && "
			data[key] = body.expansion(`"$(printf %s ` + placeholder + ` | base64 | tr -d '\n')"`)
		}
	}
	return guard
}
