// Package custom turns a stored CustomResourceDefinition into endpoints. Pruning, defaults,
// validation and columns are the apiextensions library's; this package wires them together.
package custom

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/cache"
	"oplab/sim/internal/apiserver/registry"
)

// maxCompiledBytes bounds the compiled definitions that a process keeps.
const maxCompiledBytes = 104 << 20

// The heap that a compiled definition was measured to take: for each version, each byte of its JSON,
// each schema in it, and each CEL rule.
const versionBytes, textBytes, schemaBytes, ruleBytes = 200 << 10, 3, 2 << 10, 80 << 10

// Definitions is the resource that stores CRDs.
var Definitions = apiextensionsv1.Resource("customresourcedefinitions")

// Definition is what routing and discovery need of a CRD. Reading it compiles nothing.
type Definition struct {
	// Resources has one entry for each served version, and none until the CRD is established.
	Resources   []*registry.Resource
	Terminating bool
	// CompiledBytes estimates the memory that [Definition.Compile] keeps.
	CompiledBytes int

	stored *object.Object
	digest [sha256.Size]byte
}

// Read summarizes a stored CRD, or returns nil for nil.
func Read(stored *object.Object) *Definition {
	if stored == nil {
		return nil
	}
	return object.Derive(stored, summarize)
}

func summarize(stored *object.Object) *Definition {
	crd := object.As[apiextensionsv1.CustomResourceDefinition](stored)
	d := &Definition{Terminating: stored.Deleting, stored: stored}
	if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		return d
	}
	content, _ := json.Marshal([]any{crd.Spec, crd.Status.AcceptedNames}) // Both were just decoded from JSON.
	d.digest = sha256.Sum256(content)
	d.CompiledBytes = versionBytes*len(crd.Spec.Versions) + textBytes*len(content) +
		schemaBytes*bytes.Count(content, []byte("{")) + ruleBytes*bytes.Count(content, []byte(`"rule":`))
	for _, version := range crd.Spec.Versions {
		if version.Served {
			d.Resources = append(d.Resources, describe(crd, version))
		}
	}
	return d
}

func describe(crd *apiextensionsv1.CustomResourceDefinition, version apiextensionsv1.CustomResourceDefinitionVersion) *registry.Resource {
	names := crd.Status.AcceptedNames
	r := &registry.Resource{
		GroupVersionResource: schema.GroupVersionResource{Group: crd.Spec.Group, Version: version.Name, Resource: names.Plural},
		Kind:                 names.Kind, Singular: names.Singular, ShortNames: names.ShortNames, Categories: names.Categories,
		Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped, Custom: true,
		Verbs: []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"},
	}
	if version.Deprecated {
		r.Warning = ptr.Deref(version.DeprecationWarning, deprecation(crd, version.Name))
	}
	if sub := version.Subresources; sub != nil && sub.Status != nil {
		r.Subresources = append(r.Subresources, registry.Subresource{Name: "status", Kind: r.GroupVersionKind(), Verbs: registry.PartVerbs})
	}
	if sub := version.Subresources; sub != nil && sub.Scale != nil {
		r.Subresources = append(r.Subresources, registry.Subresource{Name: "scale", Kind: scaleKind, Verbs: registry.PartVerbs})
	}
	return r
}

// deprecation is the default warning. It names the newest later version that is in good standing.
func deprecation(crd *apiextensionsv1.CustomResourceDefinition, deprecated string) string {
	group, kind, best := crd.Spec.Group, crd.Spec.Names.Kind, deprecated
	for _, v := range crd.Spec.Versions {
		if v.Served && !v.Deprecated && version.CompareKubeAwareVersionStrings(v.Name, best) > 0 {
			best = v.Name
		}
	}
	text := fmt.Sprintf("%s/%s %s is deprecated", group, deprecated, kind)
	if best != deprecated {
		text += fmt.Sprintf("; use %s/%s %s", group, best, kind)
	}
	return text
}

// Digest is the same for definitions that serve the same.
func (d *Definition) Digest() string { return string(d.digest[:]) }

// OpenAPIV2 returns a document for each served version.
func (d *Definition) OpenAPIV2() (documents []*spec.Swagger, err error) {
	for _, r := range d.Resources {
		document, err := builder.BuildOpenAPIV2(object.As[apiextensionsv1.CustomResourceDefinition](d.stored).DeepCopy(), r.Version, builder.Options{V2: true})
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

var scaleKind = autoscalingv1.SchemeGroupVersion.WithKind("Scale")

var compiled = cache.New[[sha256.Size]byte, map[string]*Version](maxCompiledBytes)

// Compile returns the definition's versions by name. Clusters that hold the same CRD share one result.
func (d *Definition) Compile() (map[string]*Version, error) {
	return compiled.Get(d.digest, d.CompiledBytes, func() (map[string]*Version, error) {
		return compile(object.As[apiextensionsv1.CustomResourceDefinition](d.stored).DeepCopy())
	})
}
