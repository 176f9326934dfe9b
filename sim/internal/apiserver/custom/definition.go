// Package custom turns a stored CustomResourceDefinition into endpoints. The apiextensions library does the pruning,
// the defaults, the validation and the columns. This package connects those parts.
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

// These are the measured heap sizes of the parts of a compiled definition.
const (
	versionBytes = 200 << 10 // for each version
	textBytes    = 3         // for each byte of the definition's JSON
	schemaBytes  = 2 << 10   // for each schema in the definition
	ruleBytes    = 80 << 10  // for each CEL rule
)

// Definitions is the resource that stores CRDs.
var Definitions = apiextensionsv1.Resource("customresourcedefinitions")

// Definition holds what routing and discovery need to know about a CRD. Reading it does not compile the CRD.
type Definition struct {
	// Resources has one entry for each served version, and none until the CRD is established.
	Resources   []*registry.Resource
	Terminating bool
	// HasWebhook is true if a webhook converts between the versions.
	HasWebhook bool
	// PreferredVersion is the served version that discovery lists first. New objects are stored in StorageVersion.
	PreferredVersion, StorageVersion string
	// CompiledBytes estimates the memory that [Definition.Compile] keeps.
	CompiledBytes int

	stored *object.Object
	digest [sha256.Size]byte
}

// Read returns the Definition of a stored CRD. It returns nil if stored is nil.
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
	d.HasWebhook = crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
	for _, v := range crd.Spec.Versions {
		if v.Storage {
			d.StorageVersion = v.Name
		}
		if !v.Served {
			continue
		}
		d.Resources = append(d.Resources, describe(crd, v))
		if d.PreferredVersion == "" || version.CompareKubeAwareVersionStrings(v.Name, d.PreferredVersion) > 0 {
			d.PreferredVersion = v.Name
		}
	}
	return d
}

func describe(
	crd *apiextensionsv1.CustomResourceDefinition, version apiextensionsv1.CustomResourceDefinitionVersion,
) *registry.Resource {
	names := crd.Status.AcceptedNames
	r := &registry.Resource{
		GroupVersionResource: schema.GroupVersionResource{
			Group:    crd.Spec.Group,
			Version:  version.Name,
			Resource: names.Plural,
		},
		Kind:       names.Kind,
		Singular:   names.Singular,
		ShortNames: names.ShortNames,
		Categories: names.Categories,
		Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
		Custom:     true,
		Verbs:      []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"},
	}
	if version.Deprecated {
		r.Warning = ptr.Deref(version.DeprecationWarning, deprecation(crd, version.Name))
	}
	if sub := version.Subresources; sub != nil && sub.Status != nil {
		r.Subresources = append(r.Subresources, registry.Subresource{
			Name:  "status",
			Kind:  r.GroupVersionKind(),
			Verbs: registry.PartVerbs,
		})
	}
	if sub := version.Subresources; sub != nil && sub.Scale != nil {
		r.Subresources = append(r.Subresources, registry.Subresource{
			Name:  "scale",
			Kind:  scaleKind,
			Verbs: registry.PartVerbs,
		})
	}
	return r
}

// deprecation returns the default warning for a deprecated version.
// The warning names the newest later version that is served and not deprecated, if there is one.
func deprecation(crd *apiextensionsv1.CustomResourceDefinition, deprecated string) string {
	group := crd.Spec.Group
	kind := crd.Spec.Names.Kind
	best := deprecated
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

// Digest returns a hash that is equal for two definitions if they serve the same API.
func (d *Definition) Digest() string { return string(d.digest[:]) }

// OpenAPIV2 returns a document for each served version.
func (d *Definition) OpenAPIV2() (documents []*spec.Swagger, err error) {
	for _, r := range d.Resources {
		crd := object.As[apiextensionsv1.CustomResourceDefinition](d.stored).DeepCopy()
		document, err := builder.BuildOpenAPIV2(crd, r.Version, builder.Options{V2: true})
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
