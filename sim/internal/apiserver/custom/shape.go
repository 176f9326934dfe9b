package custom

import (
	"fmt"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/apiserver/kinds"
)

// shape applies a CRD's schemas to objects. It prunes the fields that a schema does not name, and sets defaults.
type shape struct {
	kind    schema.GroupKind
	schemas map[string]*structural.Structural
	// converter leaves its input as it is, and unsafe may change it.
	converter, unsafe runtime.ObjectConvertor
}

// schemaOf returns an object's fields and its schema. Both are nil for an object of another kind, like DeleteOptions.
func (s *shape) schemaOf(obj runtime.Object) (map[string]any, *structural.Structural) {
	u, ok := obj.(*unstructured.Unstructured)
	if !ok || u.GroupVersionKind().GroupKind() != s.kind {
		return nil, nil
	}
	return u.Object, s.schemas[u.GroupVersionKind().Version]
}

// Default implements [runtime.ObjectDefaulter].
func (s *shape) Default(obj runtime.Object) {
	if fields, found := s.schemaOf(obj); found != nil {
		defaulting.Default(fields, found)
	} else {
		kinds.Scheme.Default(obj)
	}
}

// prune drops unknown fields and returns an error for each, which strict validation reports.
func (s *shape) prune(obj runtime.Object) (unknown []error, err error) {
	fields, found := s.schemaOf(obj)
	if found == nil {
		return nil, nil
	}
	metaOptions := objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}
	metadata, hasMetadata, paths, err := objectmeta.GetObjectMetaWithOptions(fields, metaOptions)
	if err != nil {
		return nil, err
	}
	pruneOptions := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	paths = append(paths, pruning.PruneWithOptions(fields, found, true, pruneOptions)...)
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, found)
	coerceOptions := objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true}
	malformed, embedded := objectmeta.CoerceWithOptions(nil, fields, found, false, coerceOptions)
	if malformed != nil {
		return nil, malformed
	}
	for _, path := range append(paths, embedded...) {
		unknown = append(unknown, fmt.Errorf(`unknown field "%s"`, path))
	}
	if hasMetadata {
		err = objectmeta.SetObjectMeta(fields, metadata)
	}
	return unknown, err
}

// convert changes obj to the given version, and prunes it.
func (s *shape) convert(obj runtime.Object, version string) error {
	if kind := s.kind.WithVersion(version); obj.GetObjectKind().GroupVersionKind() != kind {
		converted, err := s.unsafe.ConvertToVersion(obj, kind.GroupVersion())
		if err != nil {
			return err
		}
		obj.(runtime.Unstructured).SetUnstructuredContent(converted.(runtime.Unstructured).UnstructuredContent())
	}
	_, err := s.prune(obj)
	return err
}
