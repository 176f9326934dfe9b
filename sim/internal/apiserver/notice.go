package apiserver

import (
	"context"

	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/warning"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/admit"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/fidelity"
)

// BuiltinTypes returns the Go type of each version of each built-in kind.
func BuiltinTypes() map[schema.GroupKind][]reflect.Type {
	types := map[schema.GroupKind][]reflect.Type{}
	for _, r := range kinds.All().Resources {
		kind := r.GroupVersionKind()
		types[kind.GroupKind()] = append(types[kind.GroupKind()], kinds.Scheme.AllKnownTypes()[kind])
	}
	return types
}

// NotSimulated returns a sentence for each part of a stored object that a real cluster would act on, and the lab
// does not.
func NotSimulated(list *fidelity.List, cluster object.Reader, o *object.Object) (sentences []string) {
	for _, notice := range list.Check(subjectOf(cluster, o.Resource, o.Kind, o.Fields)) {
		sentences = append(sentences, notice.Text)
	}
	return sentences
}

// withWarnings is an admission chain that also warns of each thing in a write that is not simulated.
type withWarnings struct{ admit.Chain }

// specSubresources are the paths below an object that change its spec. The empty path is the object itself.
var specSubresources = []string{"", "ephemeralcontainers", "resize"}

// Validate adds the warnings if the write is admitted. An update is warned only of what it adds or changes.
func (c withWarnings) Validate(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	if err := c.Chain.Validate(ctx, a, o); err != nil {
		return err
	}
	backend := registry.From(ctx)
	// A controller inside the cluster has nowhere to show a warning.
	fromOutside := backend.Trace != nil && backend.Trace.Origin.Source != nil
	if !fromOutside || a.GetObject() == nil || !slices.Contains(specSubresources, a.GetSubresource()) {
		return nil
	}
	check := func(obj runtime.Object) []fidelity.Notice {
		fields := func() map[string]any {
			converted, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(obj) // Every API type has this form.
			return converted
		}
		return backend.Simulated().Check(subjectOf(backend, a.GetResource().GroupResource(), a.GetKind().Kind, fields))
	}
	notices := check(a.GetObject())
	var known []fidelity.Notice
	if len(notices) > 0 && a.GetOperation() == admission.Update {
		known = check(a.GetOldObject())
	}
	for _, notice := range notices {
		if !slices.ContainsFunc(known, func(old fidelity.Notice) bool { return reflect.DeepEqual(old, notice) }) {
			warning.AddWarning(ctx, "", fmt.Sprintf("oplab: %s %q: %s", a.GetKind().Kind, a.GetName(), notice.Text))
		}
	}
	return nil
}

func subjectOf(
	cluster object.Reader, resource schema.GroupResource, kind string, fields func() map[string]any,
) fidelity.Subject {
	return fidelity.Subject{
		Kind:   schema.GroupKind{Group: resource.Group, Kind: kind},
		Fields: fields,
		Default: func(path []string) any {
			return schemaDefault(cluster.Get(custom.Definitions, "", resource.String()), path)
		},
	}
}

// schemaDefault returns the default that a version of a CRD has for a field, or nil. The CRD may be nil.
// The real projects' CRDs have many defaults, and the user did not ask for those.
func schemaDefault(crd *object.Object, path []string) (value any) {
	if crd == nil {
		return nil
	}
	for _, version := range object.As[apiextensionsv1.CustomResourceDefinition](crd).Spec.Versions {
		field := *version.Schema.OpenAPIV3Schema
		for _, name := range path {
			if field.Items != nil && field.Items.Schema != nil {
				field = *field.Items.Schema
			}
			field = field.Properties[name]
		}
		if field.Default != nil && json.Unmarshal(field.Default.Raw, &value) == nil {
			return value
		}
	}
	return nil
}
