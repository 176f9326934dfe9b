package check

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

// schemas holds the schemas of one OpenAPI document, by name.
type schemas map[string]*spec.Schema

// linkedSchema is a schema, and the document in which its references are looked up.
type linkedSchema struct {
	*spec.Schema
	document schemas
}

// resolve follows a reference. Kubernetes wraps most references in an allOf with one entry.
func (d schemas) resolve(s *spec.Schema) linkedSchema {
	if len(s.AllOf) == 1 && s.AllOf[0].Ref.String() != "" {
		s = &s.AllOf[0]
	}
	if target := d[path.Base(s.Ref.String())]; target != nil {
		s = target
	}
	return linkedSchema{s, d}
}

// allowsAnyKey is true of a map, and of an object whose unknown fields are kept.
func (s linkedSchema) allowsAnyKey() bool {
	preserves, _ := s.Extensions.GetBool("x-kubernetes-preserve-unknown-fields")
	return preserves || s.AdditionalProperties != nil
}

// shape is what is known about a value in an expression: the schemas that it may have, and examples of it.
// Nothing is known about the zero shape.
type shape struct {
	// path names the value in a message, as in "Pod.spec".
	path    string
	schemas []linkedSchema
	samples []any
	// custom is true if a CRD gives the schemas.
	custom bool
	// items is set in place of the other fields for a list that the expression itself has made.
	items *shape
	// texts are the strings that the value may be, if they are written in the expression.
	texts []string
	// partial is true if texts are only the start of the value.
	partial bool
}

// or returns the shape of a value that may have either shape.
func (s shape) or(other shape) shape {
	either := shape{
		path:    cmp.Or(s.path, other.path),
		schemas: slices.Concat(s.schemas, other.schemas),
		samples: slices.Concat(s.samples, other.samples),
		custom:  s.custom || other.custom,
		items:   cmp.Or(s.items, other.items),
		texts:   slices.Concat(s.texts, other.texts),
		partial: s.partial || other.partial,
	}
	if s.items != nil && other.items != nil {
		either.items = new(s.items.or(*other.items))
	}
	return either
}

func (s shape) field(name string) shape {
	inner := shape{path: s.path + "." + name, custom: s.custom}
	for _, outer := range s.schemas {
		if property, declared := outer.Properties[name]; declared {
			inner.schemas = append(inner.schemas, outer.document.resolve(&property))
		} else if values := outer.AdditionalProperties; values != nil && values.Schema != nil {
			inner.schemas = append(inner.schemas, outer.document.resolve(values.Schema))
		}
	}
	for _, sample := range s.samples {
		if fields, _ := sample.(map[string]any); fields[name] != nil {
			inner.samples = append(inner.samples, fields[name])
		}
	}
	return inner
}

// item returns the shape of each item of a list.
func (s shape) item() shape {
	inner := shape{custom: s.custom}
	if s.items != nil {
		inner = *s.items
	} else {
		inner.path = s.path + "[]"
	}
	for _, list := range s.schemas {
		if list.Items != nil && list.Items.Schema != nil {
			inner = inner.or(shape{schemas: []linkedSchema{list.document.resolve(list.Items.Schema)}})
		}
	}
	var samples []any
	for _, sample := range s.samples {
		items, _ := sample.([]any)
		samples = append(samples, items...)
	}
	return inner.or(shape{samples: samples})
}

// fieldNames returns the fields that a schema declares or an example has.
func (s shape) fieldNames() []string {
	names := map[string]bool{}
	for _, each := range s.schemas {
		for name := range each.Properties {
			names[name] = true
		}
	}
	for _, sample := range s.samples {
		fields, _ := sample.(map[string]any)
		for name := range fields {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// closed reports whether the schemas list every field that the value can have.
func (s shape) closed() bool {
	isOpen := func(each linkedSchema) bool {
		mayBeObject := len(each.Type) == 0 || each.Type.Contains("object")
		return each.allowsAnyKey() || mayBeObject && len(each.Properties) == 0
	}
	return len(s.schemas) > 0 && !slices.ContainsFunc(s.schemas, isOpen)
}

// sampleTexts returns the examples that are strings.
func (s shape) sampleTexts() (texts []string) {
	for _, sample := range s.samples {
		if text, is := sample.(string); is {
			texts = append(texts, text)
		}
	}
	return texts
}
