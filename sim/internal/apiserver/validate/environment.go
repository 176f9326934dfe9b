package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

// These are the fields of its own pod that a container can read, as an environment variable or as a file.
var (
	variableFields = []string{
		"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
	}
	fileFields = []string{
		"metadata.annotations",
		"metadata.labels",
		"metadata.name",
		"metadata.namespace",
		"metadata.uid",
	}
)

// knownFields are all the fields of a pod that a field path can name, including some that no container can read.
var knownFields = slices.Concat(variableFields, fileFields,
	[]string{"spec.restartPolicy", "spec.schedulerName", "status.phase"})

var byteDivisors = []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}

func environment(f Field, c *corev1.Container) {
	const onlyOne = "may not have more than one field specified at a time"
	defined := sets.New[string]()
	for i, variable := range c.Env {
		at := f.child("env").index(i)
		at.child("name").required(validation.IsRelaxedEnvVarName, variable.Name)
		reference := "$(" + variable.Name + ")"
		extends := variable.Value != reference && strings.Contains(variable.Value, reference)
		if defined.Has(variable.Name) && !extends {
			at.warn("hides previous definition of %q, which may be dropped when using apply", variable.Name)
		}
		defined.Insert(variable.Name)
		if variable.ValueFrom == nil {
			continue
		}
		at = at.child("valueFrom")
		valueSource(at, variable.ValueFrom)
		switch sources := len(setFields(*variable.ValueFrom)); {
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
		f.child("envFrom").invalidIf(len(setFields(source)) == 0, "",
			"must specify one of: `configMapRef` or `secretRef`")
		f.child("envFrom").invalidIf(len(setFields(source)) > 1, "", onlyOne)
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
		at := f.child("resourceFieldRef", "resource")
		if at.need(ref.Resource != "") && !strings.Contains(ref.Resource, ".hugepages-") {
			oneOf(at, ref.Resource, "limits.cpu", "limits.ephemeral-storage", "limits.memory",
				"requests.cpu", "requests.ephemeral-storage", "requests.memory")
		}
		badDivisor := strings.HasSuffix(ref.Resource, ".cpu") &&
			!slices.Contains([]string{"0", "1m", "1"}, ref.Divisor.String())
		f.child("resourceFieldRef", "divisor").invalidIf(badDivisor, ref.Resource,
			"only divisor's values 1m and 1 are supported with the cpu resource")
		badDivisor = strings.HasSuffix(ref.Resource, ".memory") && !ref.Divisor.IsZero() &&
			!slices.Contains(byteDivisors, ref.Divisor.String())
		f.child("resourceFieldRef", "divisor").invalidIf(badDivisor, ref.Resource,
			"only divisor's values "+strings.Join(byteDivisors, ", ")+" are supported with the memory resource")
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
	case slices.Contains(knownFields, path):
		oneOf(at, path, allowed...)
	default:
		at.invalid(path, "error converting fieldPath: field label not supported: "+path)
	}
}
