package fidelity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/text/words"
)

const (
	// maxNotices is how many notices one object gets.
	maxNotices = 12
	// maxQuoted is how many characters of a user's name or value a notice repeats.
	maxQuoted = 60
)

// List says what the lab acts on. It must not be changed after its first use.
type List struct {
	Kinds map[schema.GroupKind]Kind
	// OperatorGroups names the API groups of the real operators. Nothing acts on a kind of theirs that Kinds lacks.
	// Any other kind that Kinds lacks is a user's own, and gets no notice.
	OperatorGroups []string
	// Cannot returns the part of a container's command that the lab cannot run, or "".
	// An exec probe or hook is passed as a container with no image.
	Cannot func(*corev1.Container) string
}

// Notice describes one thing in an object that is not simulated.
type Notice struct {
	// Text is one or two complete sentences, which name the kind, field, value or command.
	Text string
	// Value is what the object has there. A later write that leaves it unchanged does not need the notice again.
	Value any
}

// Subject is an object to examine. Its functions are called only if they are needed.
type Subject struct {
	Kind   schema.GroupKind
	Fields func() map[string]any
	// Default returns the value that the API server gives to a field that is left out, or nil. It may itself be nil.
	Default func(path []string) any
}

// Check returns the notices for an object, in the order of its fields.
func (l *List) Check(subject Subject) []Notice {
	kind, listed := l.Kinds[subject.Kind]
	if !listed && slices.Contains(l.OperatorGroups, subject.Kind.Group) {
		kind.Idle = IdleInOperator
	}
	if kind.Idle != "" {
		text := fmt.Sprintf("The kind %s is not simulated. %s", subject.Kind.Kind, kind.Idle)
		return []Notice{{text, subject.Fields()["spec"]}}
	}
	if !listed || kind.Fields.Children == nil {
		return nil
	}
	c := checker{list: l, subject: subject}
	fields := subject.Fields()
	c.checkAnnotations(kind.IgnoredAnnotations, fields)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !isCommon(name) {
			c.check(kind.Fields.Children[name], fields[name], location{}.child(name))
		}
	}
	return c.notices
}

// isCommon reports whether every kind has a field. The API server or a controller looks after these fields.
func isCommon(name string) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata" || name == "status"
}

// location is a place in an object. Its path has the indexes of lists, and its names do not.
type location struct {
	path  string
	names []string
}

func (at location) child(name string) location {
	path := strings.TrimPrefix(at.path+"."+printable(name), ".")
	return location{path, append(slices.Clip(at.names), name)}
}

func (at location) index(i int) location {
	return location{fmt.Sprintf("%s[%d]", at.path, i), at.names}
}

// printable shortens a user's text, and escapes the characters that an HTTP header cannot hold.
func printable(text string) string {
	quoted := strconv.Quote(words.Cut(text, maxQuoted))
	return quoted[1 : len(quoted)-1]
}

// checker collects the notices for one object.
type checker struct {
	list    *List
	subject Subject
	notices []Notice
}

func (c *checker) add(value any, format string, args ...any) {
	if len(c.notices) < maxNotices {
		c.notices = append(c.notices, Notice{fmt.Sprintf(format, args...), value})
	}
}

func (c *checker) checkAnnotations(ignored []string, fields map[string]any) {
	if len(ignored) == 0 {
		return
	}
	annotations, _, _ := unstructured.NestedStringMap(fields, "metadata", "annotations")
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		matches := func(pattern string) bool {
			prefix, isPrefix := strings.CutSuffix(pattern, "*")
			return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
		}
		if slices.ContainsFunc(ignored, matches) {
			c.add(annotations[name], "The annotation %s is not simulated. %s", printable(name), onlyStored)
		}
	}
}

const onlyStored = "The lab stores it, but does not act on it."

// check examines a value. The field is nil if no list has it.
func (c *checker) check(field *Field, value any, at location) {
	if value == nil || value == "" || len(c.notices) == maxNotices {
		return
	}
	items, isList := value.([]any)
	if field == nil || field.Ignored {
		if (!isList || len(items) > 0) && !c.isDefault(value, at) {
			c.add(value, "The field %s is not simulated. %s", at.path, effectOf(field))
		}
		return
	}
	for i, item := range items {
		c.check(field, item, at.index(i))
	}
	switch value := value.(type) {
	case []any:
	case map[string]any:
		c.checkCommand(field.Role, value, at)
		if field.Children == nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			c.check(field.Children[name], value[name], at.child(name))
		}
	default:
		text := fmt.Sprint(value)
		if field.Values != nil && !slices.Contains(field.Values, text) || slices.Contains(field.IgnoredValues, text) {
			c.add(value, "The value %s of %s is not simulated. %s", printable(text), at.path, effectOf(field))
		}
	}
}

func effectOf(field *Field) string {
	if field == nil {
		return onlyStored
	}
	return cmp.Or(field.Effect, onlyStored)
}

// isDefault reports whether a value is one that the API server would have filled in, so that the user set nothing.
func (c *checker) isDefault(value any, at location) bool {
	if c.subject.Default == nil {
		return false
	}
	if fields, isObject := value.(map[string]any); isObject && len(fields) > 0 {
		for name, inner := range fields {
			if !c.isDefault(inner, at.child(name)) {
				return false
			}
		}
		return true
	}
	byDefault := c.subject.Default(at.names)
	return byDefault != nil && fmt.Sprint(byDefault) == fmt.Sprint(value)
}

func (c *checker) checkCommand(role Role, fields map[string]any, at location) {
	if role == 0 || fields["command"] == nil && fields["args"] == nil {
		return
	}
	command := map[string]any{"image": fields["image"], "command": fields["command"], "args": fields["args"]}
	var container corev1.Container
	if runtime.DefaultUnstructuredConverter.FromUnstructured(command, &container) != nil {
		return // The API server has already refused an object with other types here.
	}
	part := c.list.Cannot(&container)
	if part == "" {
		return
	}
	effect := "The container's log shows how far it got."
	if role == Command {
		effect = "The lab treats the command as successful."
	}
	c.add(command, "The command in %s is not simulated, because the lab does not run %s. %s",
		at.path, printable(part), effect)
}
