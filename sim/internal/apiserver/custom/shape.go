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

// shape fits objects to a CRD's schemas: it prunes what they do not name and fills in their defaults.
type shape struct {
	kind      schema.GroupKind
	schemas   map[string]*structural.Structural
	converter runtime.ObjectConvertor
	// needsWebhook is true if only a webhook knows how the versions differ.
	needsWebhook bool
}

// schemaOf returns nil for anything but an object of this CRD, such as DeleteOptions.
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
	metadata, hasMetadata, paths, err := objectmeta.GetObjectMetaWithOptions(fields, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, err
	}
	paths = append(paths, pruning.PruneWithOptions(fields, found, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, found)
	malformed, embedded := objectmeta.CoerceWithOptions(nil, fields, found, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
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

// fit makes obj an object of the given version. Without a conversion webhook, only apiVersion differs.
func (s *shape) fit(obj runtime.Object, version string) error {
	if from := obj.GetObjectKind().GroupVersionKind(); s.needsWebhook && from.Version != version {
		return fmt.Errorf("conversion webhook for %v failed: conversion webhooks are not simulated", from)
	}
	obj.GetObjectKind().SetGroupVersionKind(s.kind.WithVersion(version))
	_, err := s.prune(obj)
	return err
}
