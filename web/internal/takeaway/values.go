package takeaway

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// valuePath is the path to one of a release's values. Each element is a key, or an index in a list.
type valuePath []any

var specialInKey = regexp.MustCompile(`[\\.,=\[]`)

// String returns the path as --set takes it.
func (p valuePath) String() string {
	var path strings.Builder
	for i, element := range p {
		key, isKey := element.(string)
		if !isKey {
			fmt.Fprintf(&path, "[%d]", element)
			continue
		}
		if i > 0 {
			path.WriteByte('.')
		}
		path.WriteString(specialInKey.ReplaceAllString(key, `\$0`))
	}
	return path.String()
}

// eachLeaf visits each value that contains no other values, in a fixed order.
func eachLeaf(path valuePath, value any, visit func(valuePath, any)) {
	list, _ := value.([]any)
	entries, _ := value.(fields)
	if len(list) == 0 && len(entries) == 0 && len(path) > 0 {
		visit(path, value)
	}
	for i, item := range list {
		eachLeaf(append(slices.Clip(path), i), item, visit)
	}
	for _, key := range sortedKeys(entries) {
		eachLeaf(append(slices.Clip(path), key), entries[key], visit)
	}
}

// valueSource names a value by its path, in the form in which the file may show it.
func valueSource(r *release.Release, path string) source {
	meaning := fmt.Sprintf("the value %s of the Helm release %s/%s", path, r.Namespace, r.Name)
	return newSource(meaning, "VALUE", r.Namespace, r.Name, path)
}

// recordSecretValues records the values that look secret in the redactor, because a chart may copy them into any
// object.
func (e helmInstaller) recordSecretValues(r *release.Release) {
	eachLeaf(nil, r.Config, func(path valuePath, value any) {
		written, isScalar := scalarText(value)
		switch {
		case !isScalar:
		case secretName.MatchString(path.String()):
			e.redactor.record(valueSource(r, path.String()), written, true)
		default:
			e.redactor.recordPasswords(valueSource(r, path.String()), written)
		}
	})
}

// valueFlags returns the flags that set a release's values, with a placeholder for each value that may be secret. A
// string counts as public only if the chart itself puts it in an object that is not a Secret.
func (e helmInstaller) valueFlags(r *release.Release, manifests []*unstructured.Unstructured) (flags []string) {
	var public strings.Builder
	for _, manifest := range manifests {
		if manifest.GroupVersionKind().GroupKind() != secretKind {
			eachLeaf(nil, manifest.Object, func(_ valuePath, value any) { fmt.Fprintln(&public, value) })
		}
	}
	eachLeaf(nil, r.Config, func(path valuePath, value any) {
		inKey := map[string]bool{}
		key := e.redactor.replace(path.String(), false, inKey)
		assign := func(value string) string { return e.file.shellWord(key+"="+value, inKey) }
		variable := func() string { return e.file.placeholder(e.redactor.variable(valueSource(r, key))) }
		written, isScalar := scalarText(value)
		_, isString := value.(string)
		mayBeSecret := false
		if isScalar && written != "" {
			mayBeSecret = secretName.MatchString(key) ||
				e.redactor.text(written) != written ||
				isString && !strings.Contains(public.String(), written)
		}
		encoded, _ := json.Marshal(value) // It was decoded from JSON.
		_, isBool := value.(bool)
		switch {
		case mayBeSecret && isString && strings.Contains(key, `\`):
			// --set-literal leaves the commas in a value alone, but it cannot escape a character in a key.
			e.file.needsFill = true
			flags = append(flags, "--set-json "+assign("")+`"$(jq -n --arg v `+variable()+` '$v')"`)
		case mayBeSecret && isString:
			flags = append(flags, "--set-literal "+assign("")+variable())
		case mayBeSecret:
			flags = append(flags, "--set-json "+assign("")+variable())
		case isBool || !isString && isScalar && !strings.Contains(written, "."):
			flags = append(flags, "--set "+assign(string(encoded)))
		case isString && plainWord.MatchString(written) && !strings.Contains(written, ","):
			flags = append(flags, "--set-string "+assign(written))
		default:
			flags = append(flags, "--set-json "+assign(string(encoded)))
		}
	})
	return flags
}
