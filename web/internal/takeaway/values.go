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

// valuePath leads to one of a release's values. Each element is a key, or else an index in a list.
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

// eachLeaf visits each value that has no others inside it, in a fixed order.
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

func (e *export) valueVariable(r *release.Release, path valuePath) string {
	return e.redactor.variable("VALUE", r.Namespace, r.Name, path.String())
}

// learnSecretValues tells the redactor of the values that look secret, since a chart may copy them into any object.
func (e *export) learnSecretValues(r *release.Release) {
	eachLeaf(nil, r.Config, func(path valuePath, value any) {
		written, isScalar := scalarText(value)
		switch {
		case !isScalar:
		case secretName.MatchString(path.String()):
			e.redactor.learn(e.valueVariable(r, path), path.String(), written)
		default:
			e.redactor.learnParts(e.valueVariable(r, path), written)
		}
	})
}

// valueFlags returns the flags that give a release its values, with a placeholder for each that may be secret.
// A string counts as public only if the chart itself puts it in an object that is not a Secret.
func (e *export) valueFlags(r *release.Release, manifests []*unstructured.Unstructured) (flags []string) {
	var public strings.Builder
	for _, manifest := range manifests {
		if manifest.GroupVersionKind().GroupKind() != secretKind {
			eachLeaf(nil, manifest.Object, func(_ valuePath, value any) { fmt.Fprintln(&public, value) })
		}
	}
	eachLeaf(nil, r.Config, func(path valuePath, value any) {
		key := e.redactor.text(path.String())
		written, isScalar := scalarText(value)
		_, isString := value.(string)
		maySecret := isScalar && written != "" && (secretName.MatchString(key) || e.redactor.text(written) != written ||
			isString && !strings.Contains(public.String(), written))
		// Only --set-literal leaves the commas in a value alone, but it cannot escape a character in a key.
		stringFlag := "--set-literal "
		if strings.Contains(key, `\`) {
			stringFlag = "--set-string "
		}
		encoded, _ := json.Marshal(value) // It was decoded from JSON.
		_, isBool := value.(bool)
		switch {
		case maySecret && isString:
			flags = append(flags, stringFlag+quote(key+"=")+e.file.placeholder(e.valueVariable(r, path)))
		case maySecret:
			flags = append(flags, "--set-json "+quote(key+"=")+e.file.placeholder(e.valueVariable(r, path)))
		case isBool || !isString && isScalar && !strings.Contains(written, "."):
			flags = append(flags, "--set "+quote(key+"="+string(encoded)))
		case isString && plainWord.MatchString(written) && !strings.Contains(written, ","):
			flags = append(flags, "--set-string "+quote(key+"="+written))
		default:
			flags = append(flags, "--set-json "+quote(key+"="+string(encoded)))
		}
	})
	return flags
}
