package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The fields of its own pod that a container can be given, as a variable and as a file.
var (
	variableFields = []string{
		"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
	}
	fileFields = []string{"metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"}
)

func environment(f Field, c *corev1.Container) {
	const onlyOne = "may not have more than one field specified at a time"
	defined := sets.New[string]()
	for i, variable := range c.Env {
		at := f.child("env").index(i)
		at.child("name").required(validation.IsRelaxedEnvVarName, variable.Name)
		if defined.Has(variable.Name) {
			at.warn("hides previous definition of %q, which may be dropped when using apply", variable.Name)
		}
		if defined.Insert(variable.Name); variable.ValueFrom == nil {
			continue
		}
		at = at.child("valueFrom")
		valueSource(at, variable.ValueFrom)
		switch sources := len(chosen(*variable.ValueFrom)); {
		case sources == 0:
			at.invalid("", "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`")
		case variable.Value != "":
			at.invalid("", "may not be specified when `value` is not empty")
		case sources > 1:
			at.invalid("", onlyOne)
		}
	}
	for i, source := range c.EnvFrom {
		at := f.child("envFrom").index(i)
		at.child("prefix").optional(validation.IsRelaxedEnvVarName, source.Prefix)
		if source.ConfigMapRef != nil {
			at.child("configMapRef", "name").required(dnsSubdomain, source.ConfigMapRef.Name)
		}
		if source.SecretRef != nil {
			at.child("secretRef", "name").required(dnsSubdomain, source.SecretRef.Name)
		}
		f.child("envFrom").invalidIf(len(chosen(source)) == 0, "", "must specify one of: `configMapRef` or `secretRef`")
		f.child("envFrom").invalidIf(len(chosen(source)) > 1, "", onlyOne)
	}
}

func valueSource(f Field, source *corev1.EnvVarSource) {
	key := func(f Field, object, key string) {
		f.child("name").is(dnsSubdomain, object)
		f.child("key").required(validation.IsConfigMapKey, key)
	}
	if source.FieldRef != nil {
		podField(f.child("fieldRef"), source.FieldRef, variableFields)
	}
	if ref := source.ResourceFieldRef; ref != nil {
		if at := f.child("resourceFieldRef", "resource"); at.need(ref.Resource != "") && !strings.Contains(ref.Resource, ".hugepages-") {
			oneOf(at, ref.Resource, "limits.cpu", "limits.ephemeral-storage", "limits.memory", "requests.cpu", "requests.ephemeral-storage", "requests.memory")
		}
		f.child("resourceFieldRef", "divisor").invalidIf(strings.HasSuffix(ref.Resource, ".cpu") && !slices.Contains([]string{"0", "1m", "1"}, ref.Divisor.String()),
			ref.Resource, "only divisor's values 1m and 1 are supported with the cpu resource")
	}
	if ref := source.ConfigMapKeyRef; ref != nil {
		key(f.child("configMapKeyRef"), ref.Name, ref.Key)
	}
	if ref := source.SecretKeyRef; ref != nil {
		key(f.child("secretKeyRef"), ref.Name, ref.Key)
	}
}

func podField(f Field, ref *corev1.ObjectFieldSelector, allowed []string) {
	at, path := f.child("fieldPath"), ref.FieldPath
	whole, key, subscripted := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	switch {
	case !at.need(path != ""):
	case ref.APIVersion != "v1":
		at.invalid(path, "error converting fieldPath: unsupported pod version: "+ref.APIVersion)
	case subscripted && (whole == "metadata.labels" || whole == "metadata.annotations"):
		f.is(qualifiedName, strings.ToLower(key))
	case subscripted:
		at.invalid(path, "error converting fieldPath: field label does not support subscript: "+path)
	case slices.Contains(slices.Concat(variableFields, fileFields, []string{"spec.restartPolicy", "spec.schedulerName", "status.phase"}), path):
		oneOf(at, path, allowed...)
	default:
		at.invalid(path, "error converting fieldPath: field label not supported: "+path)
	}
}
