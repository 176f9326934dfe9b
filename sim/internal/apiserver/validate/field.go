// Package validate checks objects of the built-in kinds. Its messages and their order are the same as on
// a real API server, even where the real server reports a wrong field path.
//
// Each exported check takes the root [Field], the object with its defaults filled in,
// and the object that it replaces, which is nil for a new one.
package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// omitted stands for a value that an error does not quote.
var omitted field.OmitValueType

// maxFindings limits the errors and the warnings in a report, because upstream takes quadratic time to print them.
const maxFindings = 200

// Report holds the errors and the warnings for an object.
type Report struct {
	Errors   field.ErrorList
	Warnings []string
}

// Root returns the Field for the whole object.
func (r *Report) Root() Field { return Field{report: r} }

// Field is a path in an object. Its methods add errors for that path to a [Report].
type Field struct {
	path   *field.Path
	report *Report
}

func (f Field) child(name string, more ...string) Field {
	return Field{f.path.Child(name, more...), f.report}
}
func (f Field) index(i int) Field    { return Field{f.path.Index(i), f.report} }
func (f Field) key(key string) Field { return Field{f.path.Key(key), f.report} }

func (f Field) add(errs ...*field.Error) {
	f.report.Errors = append(f.report.Errors, errs[:min(len(errs), max(0, maxFindings-len(f.report.Errors)))]...)
}

func (f Field) warn(format string, args ...any) {
	f.advise(f.path.String() + ": " + fmt.Sprintf(format, args...))
}

// advise adds a warning that does not start with the field's path.
func (f Field) advise(text string) {
	if len(f.report.Warnings) < maxFindings {
		f.report.Warnings = append(f.report.Warnings, text)
	}
}

// passes runs a check, and reports whether it found nothing.
func (f Field) passes(check func()) bool {
	before := len(f.report.Errors)
	check()
	return len(f.report.Errors) == before
}

// invalid adds an error for each message. It does nothing if there are none.
func (f Field) invalid(value any, messages ...string) {
	for _, message := range messages {
		f.add(field.Invalid(f.path, value, message))
	}
}

func (f Field) invalidIf(wrong bool, value any, message string) {
	if wrong {
		f.invalid(value, message)
	}
}

func (f Field) forbiddenIf(wrong bool, detail string) {
	if wrong {
		f.add(field.Forbidden(f.path, detail))
	}
}

// need adds a Required error unless present is true. It returns present.
func (f Field) need(present bool, detail ...string) bool {
	if !present {
		f.add(field.Required(f.path, strings.Join(detail, "")))
	}
	return present
}

// format is a rule for a string. It returns its messages.
type format func(string) []string

var (
	dnsLabel      format = validation.IsDNS1123Label
	dnsSubdomain  format = validation.IsDNS1123Subdomain
	qualifiedName format = validation.IsQualifiedName
	labelValue    format = validation.IsValidLabelValue
)

func (f Field) is(rule format, value string) { f.invalid(value, rule(value)...) }

func (f Field) optional(rule format, value string) {
	if value != "" {
		f.is(rule, value)
	}
}

func (f Field) required(rule format, value string) {
	if f.need(value != "") {
		f.is(rule, value)
	}
}

func (f Field) immutable(value, old any) {
	if differ(value, old) {
		f.invalid(unversioned(value), "field is immutable")
	}
}

// declaredImmutable is for a field that upstream checks with generated code, whose error does not quote the value.
func (f Field) declaredImmutable(value, old any) {
	f.invalidIf(differ(value, old), nil, "field is immutable")
}

// atMost adds an error if a value's length is above a limit. It reports whether the value fits.
func (f Field) atMost(limit, length int) bool {
	if length > limit {
		f.add(field.TooLong(f.path, "", limit))
	}
	return length <= limit
}

func (f Field) labels(set map[string]string) {
	for _, key := range sortedKeys(set) {
		f.is(qualifiedName, key)
		f.is(labelValue, set[key])
	}
}

func (f Field) selector(selector *metav1.LabelSelector) {
	f.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, f.path)...)
}

// oneOf adds an error unless a value is one of the allowed values. It reports whether the value is allowed.
func oneOf[S ~string](f Field, value S, allowed ...S) bool {
	found := slices.Contains(allowed, value)
	if !found {
		f.add(field.NotSupported(f.path, value, allowed))
	}
	return found
}

func nilOrOneOf[S ~string](f Field, value *S, allowed ...S) {
	if value != nil {
		oneOf(f, *value, allowed...)
	}
}

// unique adds an error if a value is already in seen, and adds the value to seen. It reports whether the value is new.
func unique[V comparable](f Field, seen sets.Set[V], value V) bool {
	repeated := seen.Has(value)
	seen.Insert(value)
	if repeated {
		f.add(field.Duplicate(f.path, unversioned(value)))
	}
	return !repeated
}

func differ(a, b any) bool { return !equality.Semantic.DeepEqual(a, b) }

func sortedKeys[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
