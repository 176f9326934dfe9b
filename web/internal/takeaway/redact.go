package takeaway

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oplab/internal/cluster/object"
)

// freeText lists the fields that hold text which Kubernetes does not interpret.
var freeText = []string{"annotations", "args", "binaryData", "command", "data", "stringData", "value"}

// redactor replaces the values of Secrets with named placeholders, wherever they have been copied.
//
// A distinct value is replaced in every string. A common value is short, or is also a name in the cluster, such as
// "root" or "postgres". It is replaced only in free text, because replacing a name or an image would tell the reader
// what the value is.
type redactor struct {
	// secrets holds each secret by its value.
	secrets map[string]*secret
	// distinct and common index the ways to write the distinct and the common values.
	distinct, common index
	// names holds the names in the cluster, and the words in them.
	names map[string]bool
	// variables maps the id of each source to the name of its variable.
	variables map[string]string
	// meanings has a description for every variable name that is in use.
	meanings map[string]string
	// work counts the work of the searches so far. See [maxWork].
	work int64
}

func newRedactor(in *inventory) *redactor {
	r := &redactor{
		secrets:   map[string]*secret{},
		distinct:  index{minDistinct, map[string][]pattern{}},
		common:    index{1, map[string][]pattern{}},
		names:     map[string]bool{},
		variables: map[string]string{},
		meanings:  map[string]string{},
	}
	for _, o := range in.objects {
		r.recordNames(o)
		// Reserve the names in the user's own text that look like placeholders, so that the steps do not fill them in.
		for _, found := range placeholderPattern.FindAllSubmatch(o.JSON, -1) {
			r.meanings[string(found[1])] = ""
		}
	}
	for _, o := range in.objects {
		if hasKind(o, secretKind) && !isReleaseRecord(o) {
			r.recordSecret(o)
		}
	}
	return r
}

// source is where a secret comes from.
type source struct {
	// id identifies the source, and label gives the name of its variable.
	id, label string
	// meaning tells the reader what to put in the variable. It is a phrase that starts with "the" or "a".
	meaning string
}

func newSource(meaning string, nameParts ...string) source {
	label := strings.Join(nameParts, "/")
	return source{id: label + "\n" + meaning, label: label, meaning: meaning}
}

// derived returns the source of a text that was made from the value of s.
func (s source) derived(prefix, meaning, text string) source {
	return source{id: prefix + s.id + "\n" + text, label: prefix + s.label, meaning: meaning}
}

func secretSource(o *object.Object, key string) source {
	meaning := fmt.Sprintf("the value of the key %s in the %s", key, describe(o.Ref()))
	return newSource(meaning, "SECRET", o.Namespace, o.Name, key)
}

var notInName = regexp.MustCompile(`[^A-Z0-9]+`)

// variable returns the name of a source's variable. Different sources never get the same name.
func (r *redactor) variable(s source) string {
	if r.variables[s.id] == "" {
		base := strings.Trim(notInName.ReplaceAllString(strings.ToUpper(s.label), "_"), "_")
		name := base
		for n := 2; r.isTaken(name) && r.addWork(searchCost*scanCost); n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		r.variables[s.id] = name
		r.meanings[name] = s.meaning
	}
	return r.variables[s.id]
}

// meaningOf describes a variable. The description may contain names from inside secrets, so it is redacted too.
func (r *redactor) meaningOf(name string) string {
	return r.replace(r.meanings[name], false, map[string]bool{})
}

func (r *redactor) isTaken(name string) bool {
	_, taken := r.meanings[name]
	return taken
}

// text returns free text with placeholders.
func (r *redactor) text(s string) string { return r.replace(s, true, map[string]bool{}) }

// value returns a copy of a part of an object with placeholders, and the names of their variables.
func (r *redactor) value(part any) (any, []string) {
	used := map[string]bool{}
	return r.walk(part, false, used), sortedKeys(used)
}

func (r *redactor) walk(part any, isFree bool, used map[string]bool) any {
	switch part := part.(type) {
	case fields:
		copied := fields{}
		for _, key := range sortedKeys(part) {
			name := key
			if isFree {
				name = r.replace(key, false, used)
			}
			copied[name] = r.walk(part[key], isFree || isFreeText(key), used)
		}
		return copied
	case []any:
		copied := make([]any, len(part))
		for i, item := range part {
			copied[i] = r.walk(item, isFree, used)
		}
		return copied
	case string:
		return r.replace(part, isFree, used)
	}
	if written, isNumber := scalarText(part); isNumber {
		if replaced := r.replace(written, isFree, used); replaced != written {
			return hiddenNumber(replaced)
		}
	}
	return part
}

var passwordField = regexp.MustCompile(`(?i)(password|passwd|passphrase|token)$`)

func isFreeText(field string) bool {
	return slices.Contains(freeText, field) || passwordField.MatchString(field)
}

// scalarText returns a string or a number as text.
func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case int64:
		return strconv.FormatInt(value, 10), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return "", false
}

// replace puts placeholders in a text. Each variable stands for one exact text, so an encoded copy of a secret gets a
// separate variable.
func (r *redactor) replace(s string, isFree bool, used map[string]bool) string {
	var out strings.Builder
	done := 0
	for _, found := range r.find(s, isFree) {
		from := found.secret.source
		if found.prefix != "" {
			from = from.derived(found.prefix, found.meaning, s[found.start:found.end])
		}
		name := r.variable(from)
		used[name] = true
		out.WriteString(s[done:found.start] + "${" + name + "}")
		done = found.end
	}
	return out.String() + s[done:]
}
