package scripted

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/faults"
	"oplab/sim/internal/script"
)

// callAPI answers a script's call about objects. Reads come from the cache, and writes are requests.
// RBAC applies to both.
func (p *pass) callAPI(call script.Call) (any, error) {
	if call.Function == "get" || call.Function == "list" {
		ref, err := p.resolve(call.Kind, call.Namespace, call.Name)
		switch {
		case err != nil:
			return nil, err
		case call.Function == "get":
			return p.get(ref)
		}
		return p.list(ref, call.Labels)
	}
	obj := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(call.Object, &obj.Object); err != nil {
		return nil, err
	}
	if obj.GetAPIVersion() == "" || obj.GetKind() == "" || obj.GetName() == "" {
		return nil, fmt.Errorf("%s: the object needs apiVersion, kind and metadata.name", call.Function)
	}
	kind := obj.GetKind() + "." + obj.GroupVersionKind().Group
	namespace := cmp.Or(obj.GetNamespace(), p.key.Namespace)
	ref, err := p.resolve(kind, &namespace, obj.GetName())
	if err != nil {
		return nil, fmt.Errorf("no matches for kind %q in version %q", obj.GetKind(), obj.GetAPIVersion())
	}
	obj.SetNamespace(ref.Namespace)
	switch call.Function {
	case "apply":
		return p.apply(ref, obj)
	case "delete":
		return nil, p.write(ref, "delete", func() error { return p.c.Delete(obj) })
	case "status":
		var status map[string]any
		if err := utiljson.Unmarshal(call.Status, &status); err != nil {
			return nil, err
		}
		obj.Object["status"] = status
		return p.update(ref, obj, "write the status of", "status")
	case "finalizer":
		return p.setFinalizer(ref, obj, call.Name, call.Present == nil || *call.Present)
	}
	return nil, errors.ErrUnsupported
}

// resolve accepts a kind's singular or plural name, with or without its group.
// A nil namespace means the namespace of the object that is being reconciled.
func (p *pass) resolve(kind string, namespace *string, name string) (object.Ref, error) {
	for _, served := range apiserver.Resources(p.c.Network()) {
		candidate := observe.Kind{GroupVersionKind: served.GroupVersionKind(), Resource: served.GroupResource()}
		if candidate.Named(kind) {
			ref := object.Ref{Resource: served.GroupResource(), Kind: served.Kind, Name: name}
			if served.Namespaced {
				ref.Namespace = *cmp.Or(namespace, &p.key.Namespace)
			}
			return ref, nil
		}
	}
	return object.Ref{}, fmt.Errorf("the server doesn't have a resource type %q", kind)
}

// cached returns an object as this pass sees it, which is an old version if a stale read was injected.
func (p *pass) cached(ref object.Ref) *object.Object {
	if p.stale != nil && p.stale.Ref.Names(ref) {
		return p.stale.Object
	}
	return ref.In(p.c.Network())
}

func (p *pass) get(ref object.Ref) (any, error) {
	if err := p.c.Can("get", ref.Resource, ref.Namespace, ref.Name); err != nil {
		return nil, err
	}
	o := p.cached(ref)
	if o == nil {
		p.recordCall("get %s: not found", ref)
		if !ref.Names(p.Key) && len(p.Missed) < maxRecordedCalls {
			p.Missed = append(p.Missed, ref)
		}
		return nil, nil
	}
	p.recordCall("get %s", ref)
	return fieldsOf(o), nil
}

func (p *pass) list(kind object.Ref, selector labels.Set) (any, error) {
	if err := p.c.Can("list", kind.Resource, kind.Namespace, ""); err != nil {
		return nil, err
	}
	found := []any{}
	for _, stored := range p.c.Network().List(kind.Resource, kind.Namespace) {
		if o := p.cached(stored.Ref()); o != nil && labels.SelectorFromSet(selector).Matches(labels.Set(o.Labels)) {
			found = append(found, fieldsOf(o))
		}
	}
	p.recordCall("list %s: %d found", kind.Kind, len(found))
	return found, nil
}

// fieldsOf leaves out managedFields, as caches often do. The body of a server-side apply must not have them.
func fieldsOf(o *object.Object) map[string]any {
	if o == nil {
		return nil
	}
	fields := maps.Clone(o.Fields())
	metadata := maps.Clone(fields["metadata"].(map[string]any))
	delete(metadata, "managedFields")
	fields["metadata"] = metadata
	return fields
}

func (p *pass) apply(ref object.Ref, obj metav1.Object) (any, error) {
	p.Missed = slices.DeleteFunc(p.Missed, ref.Names)
	err := p.write(ref, "apply", func() error { return p.c.Apply(obj, p.Controller) })
	return fieldsOf(ref.In(p.c.Network())), err
}

func (p *pass) setFinalizer(ref object.Ref, obj *unstructured.Unstructured, name string, present bool) (any, error) {
	if slices.Contains(obj.GetFinalizers(), name) == present {
		return nil, nil
	}
	if present {
		obj.SetFinalizers(append(obj.GetFinalizers(), name))
		return p.update(ref, obj, "put a finalizer on")
	}
	obj.SetFinalizers(slices.DeleteFunc(obj.GetFinalizers(), func(f string) bool { return f == name }))
	return p.update(ref, obj, "take the finalizer off")
}

// update sends the whole object with the resourceVersion that the script read. An old version causes a conflict.
func (p *pass) update(ref object.Ref, obj *unstructured.Unstructured, verb string, subresource ...string) (any, error) {
	err := p.write(ref, verb, func() error { return p.c.Update(obj, subresource...) })
	obj.SetManagedFields(nil)
	return obj.Object, err
}

// write sends one request, and records what it changed.
func (p *pass) write(ref object.Ref, verb string, send func() error) error {
	if err := p.injectCrash(); err != nil {
		return err
	}
	// The other writes are updates of a status or of finalizers. Only those can conflict, and the dial leaves them out.
	isAction := verb == "apply" || verb == "delete"
	if !isAction {
		p.injectConflict(ref)
	}
	before := ref.In(p.c.Network())
	lastRequest := p.c.Cluster().LastRequest()
	err := send()

	outcome := ""
	switch {
	case err != nil:
		outcome = ": refused"
	case ref.In(p.c.Network()) == before:
		outcome = ": no change"
	default:
		p.Changes++
		p.replaced = &faults.OldVersion{Ref: ref, Object: before}
		if isAction {
			p.recordAction(verb+" "+ref.Name, pastTense(verb, before)+" "+ref.String())
		}
	}
	call := p.recordCall("%s %s%s", verb, ref, outcome)
	if request := p.c.Cluster().LastRequest(); request > lastRequest {
		call.Request = request
	}
	return err
}

func pastTense(verb string, before *object.Object) string {
	switch {
	case verb == "delete":
		return "deleted"
	case before == nil:
		return "created"
	}
	return "updated"
}
