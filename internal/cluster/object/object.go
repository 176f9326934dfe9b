// Package object holds Kubernetes objects in their stored form: immutable JSON, with the
// few fields that lookups need kept beside it. Clusters and snapshots share these values.
package object

import (
	stdjson "encoding/json"
	"sync/atomic"
	"time"
	"weak"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
)

// Object is one revision of one API object. It must not be changed after it is stored.
type Object struct {
	Resource   schema.GroupResource    `json:"Resource"`
	Kind       string                  `json:"Kind"`
	Namespace  string                  `json:"Namespace"`
	Name       string                  `json:"Name"`
	UID        types.UID               `json:"UID"`
	Revision   int64                   `json:"Revision"`
	Created    time.Time               `json:"Created"`
	Deleting   bool                    `json:"Deleting,omitzero"`
	Labels     map[string]string       `json:"Labels,omitzero"`
	Owners     []metav1.OwnerReference `json:"Owners,omitzero"`
	Finalizers []string                `json:"Finalizers,omitzero"`
	// Node is where a pod has been scheduled.
	Node string             `json:"Node,omitzero"`
	JSON stdjson.RawMessage `json:"JSON,omitempty"`
	// Origin describes the write that created the object. It is nil if that is not known.
	Origin *Origin `json:"Origin,omitempty"`

	// decoded is the cache of [Decode], and derived is the cache of [Derive].
	decoded atomic.Pointer[weak.Pointer[decoding]]
	derived atomic.Pointer[any]
	// summary is the cache of [Object.AppendJSON]. It holds the encoding of all fields but JSON.
	summary atomic.Pointer[[]byte]
}

// WithOrigin returns a copy of the object with another origin.
func (o *Object) WithOrigin(origin *Origin) *Object {
	return &Object{
		Resource:   o.Resource,
		Kind:       o.Kind,
		Namespace:  o.Namespace,
		Name:       o.Name,
		UID:        o.UID,
		Revision:   o.Revision,
		Created:    o.Created,
		Deleting:   o.Deleting,
		Labels:     o.Labels,
		Owners:     o.Owners,
		Finalizers: o.Finalizers,
		Node:       o.Node,
		JSON:       o.JSON,
		Origin:     origin,
	}
}

// AppendJSON appends the same fields that [stdjson.Marshal] would write. It is faster for an object that is saved
// many times, because it copies the field JSON without parsing it, and encodes the other fields only once.
func (o *Object) AppendJSON(data []byte) ([]byte, error) {
	summary := o.summary.Load()
	if summary == nil {
		bare := o.WithOrigin(o.Origin)
		bare.JSON = nil
		fields, err := stdjson.Marshal(bare)
		if err != nil {
			return nil, err
		}
		summary = new(fields[:len(fields)-len("}")])
		o.summary.Store(summary)
	}
	data = append(data, *summary...)
	data = append(data, `,"JSON":`...)
	data = append(data, o.JSON...)
	return append(data, '}'), nil
}

// Controller returns the owner reference that has controller set to true, or nil.
func (o *Object) Controller() *metav1.OwnerReference {
	for i := range o.Owners {
		if managed := o.Owners[i].Controller; managed != nil && *managed {
			return &o.Owners[i]
		}
	}
	return nil
}

// As decodes an object, and returns nil if o is nil. The result is shared, like an object from an informer's cache,
// so copy it before changing it. A field that does not fit T is left at its zero value.
//
// The result is cached through a weak pointer, so an idle cluster keeps only its JSON.
func As[T any](o *Object) *T {
	if o == nil {
		return nil
	}
	typed, _ := Decode[T](o)
	return typed
}

// decoding is an object in one Go type. It is an element of a linked list, which has one element for each type.
type decoding struct {
	value any
	err   error
	next  *decoding
}

// Decode is [As] for a caller that must know if a field did not fit.
func Decode[T any](o *Object) (*T, error) {
	var known *decoding
	if held := o.decoded.Load(); held != nil {
		known = held.Value()
	}
	for d := known; d != nil; d = d.next {
		if typed, ok := d.value.(*T); ok {
			return typed, d.err
		}
	}
	typed := new(T)
	err := json.Unmarshal(o.JSON, typed)
	o.decoded.Store(new(weak.Make(&decoding{typed, err, known})))
	return typed, err
}

// Fields decodes the object into plain maps and lists. The result is shared.
func (o *Object) Fields() map[string]any { return *As[map[string]any](o) }

// Derive computes a small summary once, and caches it for as long as the object lives.
// An object caches only one summary, so a summary of another type replaces it.
func Derive[T any](o *Object, summarize func(*Object) T) T {
	if box := o.derived.Load(); box != nil {
		if summary, ok := (*box).(T); ok {
			return summary
		}
	}
	summary := summarize(o)
	o.derived.Store(new(any(summary)))
	return summary
}

// Condition reports whether the object's status has a condition of the given type whose status is True.
func (o *Object) Condition(kind string) bool { return HasCondition(o.Fields(), kind) }

// HasCondition is [Object.Condition] for an object's unstructured fields.
func HasCondition(fields map[string]any, kind string) bool {
	status, _ := fields["status"].(map[string]any)
	conditions, _ := status["conditions"].([]any)
	for _, entry := range conditions {
		if condition, _ := entry.(map[string]any); condition["type"] == kind {
			return condition["status"] == "True"
		}
	}
	return false
}
