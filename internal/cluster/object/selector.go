package object

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Selector parses a label selector. A nil or invalid selector selects nothing.
func Selector(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

// Selects reports whether a [Selector] matches a set of labels.
func Selects(selector *metav1.LabelSelector, set map[string]string) bool {
	return Selector(selector).Matches(labels.Set(set))
}

// Matching returns a filter for [Where] that accepts the objects whose labels match a selector.
func Matching(selector labels.Selector) func(*Object) bool {
	return func(o *Object) bool { return selector.Matches(labels.Set(o.Labels)) }
}
