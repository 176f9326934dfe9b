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

// maxNesting is how many levels deep a manifest may be embedded in the strings of other manifests.
const maxNesting = 4

var (
	secretKindField = regexp.MustCompile(`kind[\\"']*\s*:[\s\\"']*Secret\b`)
	// yamlLine matches a line that can belong to a YAML document that starts in the first column.
	yamlLine = regexp.MustCompile(`^([\s#]|- |[\w"'./-]+:(\s|$))`)
)

// recordEmbedded records the data of any Secret manifests inside an object. Those Secrets do not have to exist.
func (r *redactor) recordEmbedded(o *object.Object) {
	switch place := "the " + describe(o.Ref()); {
	case isReleaseRecord(o):
	case hasKind(o, secretKind):
		r.findManifests(o.Fields()["metadata"], place, maxNesting)
	default:
		r.findManifests(o.Fields(), place, maxNesting)
	}
}

// findManifests looks for Secret manifests in a value and in its strings. place tells the reader of the file where the
// value is.
func (r *redactor) findManifests(value any, place string, depth int) {
	switch value := value.(type) {
	case fields:
		if value["kind"] == secretKind.Kind {
			r.recordManifest(value, place)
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
		if depth > 0 && secretKindField.MatchString(value) && r.addWork(len(value)*parseCost) {
			r.findManifests(documentsIn(value), place, depth-1)
		}
	}
}

func (r *redactor) recordManifest(manifest fields, place string) {
	name := cmp.Or(stringAt(manifest, "metadata", "name"), "(no name)")
	for _, field := range []string{"data", "stringData"} {
		data := mapAt(manifest, field)
		for _, key := range sortedKeys(data) {
			value, _ := scalarText(data[key])
			if plain, err := base64.StdEncoding.DecodeString(value); err == nil && field == "data" {
				value = string(plain)
			}
			meaning := fmt.Sprintf("the value of the key %s of the Secret %s, as it is saved in %s", key, name, place)
			from := newSource(meaning, "SAVED_SECRET", stringAt(manifest, "metadata", "name"), key)
			from.id += "\n" + value // One object may hold several versions of a manifest.
			r.record(from, value, secretName.MatchString(key))
			r.recordFields(from, value)
			if known := r.secrets[strings.TrimSpace(value)]; known != nil && field == "stringData" {
				known.keys[key] = true
			}
		}
	}
}

// documentsIn returns the JSON or YAML documents in a text. The text may also be a script that contains documents.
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

// parseDocuments returns the documents before the first one that is invalid or is a plain string. complete is true if
// it reached the end of the text.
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
