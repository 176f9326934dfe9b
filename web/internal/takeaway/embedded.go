package takeaway

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"oplab/internal/cluster/object"
)

// maxNesting is how many times a manifest may have been put in a string of another.
const maxNesting = 4

var (
	secretKindField = regexp.MustCompile(`kind[\\"']*\s*:[\s\\"']*Secret\b`)
	// yamlLine matches a line that can belong to a YAML document that starts in the first column.
	yamlLine = regexp.MustCompile(`^([\s#]|- |[\w"'./-]+:(\s|$))`)
)

// learnEmbedded adds the data of the Secret manifests inside an object. Those Secrets do not have to exist.
func (r *redactor) learnEmbedded(o *object.Object) {
	switch place := "the " + describe(o.Ref()); {
	case isReleaseRecord(o):
	case is(o, secretKind):
		r.findManifests(o.Fields()["metadata"], place, maxNesting)
	default:
		r.findManifests(o.Fields(), place, maxNesting)
	}
}

// findManifests looks in a value and in its strings. The place tells the reader where the value is.
func (r *redactor) findManifests(value any, place string, depth int) {
	switch value := value.(type) {
	case fields:
		if value["kind"] == secretKind.Kind {
			r.learnManifest(value, place)
		}
		for _, key := range sortedKeys(value) {
			if key == corev1.LastAppliedConfigAnnotation {
				r.findManifests(value[key], "a last-applied annotation in "+place, depth)
			} else {
				r.findManifests(value[key], place, depth)
			}
		}
	case []any:
		for _, item := range value {
			r.findManifests(item, place, depth)
		}
	case string:
		if data, err := base64.StdEncoding.DecodeString(value); err == nil {
			value = string(data)
		}
		const parseCost = 16 * scanCost
		if depth > 0 && secretKindField.MatchString(value) && r.spend(len(value)*parseCost) {
			r.findManifests(documentsIn(value), place, depth-1)
		}
	}
}

func (r *redactor) learnManifest(manifest fields, place string) {
	name := cmp.Or(text(manifest, "metadata", "name"), "(no name)")
	for _, field := range []string{"data", "stringData"} {
		data := mapAt(manifest, field)
		for _, key := range sortedKeys(data) {
			value, _ := scalarText(data[key])
			if plain, err := base64.StdEncoding.DecodeString(value); err == nil && field == "data" {
				value = string(plain)
			}
			meaning := fmt.Sprintf("the value of the key %s of the Secret %s, as it is saved in %s", key, name, place)
			from := newSource(meaning, "SAVED_SECRET", text(manifest, "metadata", "name"), key)
			from.id += "\n" + value // One object may hold several versions of a manifest.
			r.learn(from, value, secretName.MatchString(key))
			r.learnFields(from, value)
			if known := r.secrets[strings.TrimSpace(value)]; known != nil && field == "stringData" {
				known.keys[key] = true
			}
		}
	}
}

// documentsIn returns the JSON or YAML documents of a text, which may also be a script that contains some.
func documentsIn(text string) []any {
	documents, complete := parseDocuments(text)
	if complete {
		return documents
	}
	var block strings.Builder
	for line := range strings.Lines(text + "\n---") {
		if yamlLine.MatchString(line) {
			block.WriteString(line)
			continue
		}
		_, inline, _ := strings.Cut(line, "{")
		for _, candidate := range []string{block.String(), "{" + inline[:strings.LastIndex(inline, "}")+1]} {
			if secretKindField.MatchString(candidate) {
				found, _ := parseDocuments(candidate)
				documents = append(documents, found...)
			}
		}
		block.Reset()
	}
	return documents
}

// parseDocuments returns the documents up to the first that is not a map or a list, and whether there was no such.
func parseDocuments(text string) (documents []any, complete bool) {
	const lookAhead = 4096
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), lookAhead)
	for {
		var document any
		err := decoder.Decode(&document)
		if _, isText := document.(string); err != nil || isText {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, document)
	}
}
