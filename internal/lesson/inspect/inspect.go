// Package inspect answers questions that a real cluster cannot answer: why an object exists, why nothing is happening
// to it, and what happened to a write. It works from the cluster's state, for any kind, and contains no HTML.
package inspect

import (
	"log/slog"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// These targets are lists. Every other target comes from [ObjectTarget], [WriteTarget] or [ControllerTarget].
const (
	Objects = "objects"
	Writes  = "writes"
)

// ObjectTarget returns the name by which a page asks for an object.
func ObjectTarget(ref object.Ref) string {
	return "object/" + ref.Resource.String() + "/" + ref.Namespace + "/" + ref.Name
}

// WriteTarget returns the name by which a page asks for the trace of a request.
func WriteTarget(seq int) string { return "write/" + strconv.Itoa(seq) }

// ControllerTarget returns the name by which a page asks for a controller.
func ControllerTarget(name string) string { return "controller/" + name }

// Link leads to another target. A Link without a Target is plain text.
type Link struct{ Label, Target string }

func linkTo(ref object.Ref) Link { return Link{ref.String(), ObjectTarget(ref)} }

// Panel is the content of the inspector at one moment. At most one of its pointers is set. If none is set, the target
// is no longer known.
type Panel struct {
	Index      *Index
	Writes     *WriteList
	Object     *Object
	Trace      *Trace
	Controller *Controller
	Failed     bool
}

// inspector looks up objects and requests in a cluster at one moment.
type inspector struct {
	*observe.View
	cluster observe.Cluster
}

// Build returns the panel for the target that a screen's inspector shows.
func Build(screen play.Screen) (panel Panel) {
	at := screen.Inspecting()
	// A learner can store any object, and a panic while reading it must not stop the server.
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("the inspector failed", "cause", cause, "stack", string(debug.Stack()))
			panel = Panel{Failed: true}
		}
	}()
	screen.Look(func(cluster observe.Cluster) {
		in := inspector{&screen.Cluster, cluster}
		switch what, rest, _ := strings.Cut(at.Target, "/"); what {
		case Objects:
			panel.Index = buildIndex(in, at.Detail)
		case Writes:
			panel.Writes = in.writeList(at.Detail)
		case "write":
			seq, _ := strconv.Atoi(rest) // There is no write 0.
			panel.Trace = tracer{in}.trace(seq)
		case "controller":
			panel.Controller = buildController(in, rest)
		case "object":
			if parts := strings.SplitN(rest, "/", 3); len(parts) == 3 {
				ref := object.Ref{Resource: schema.ParseGroupResource(parts[0]), Namespace: parts[1], Name: parts[2]}
				panel.Object = buildObject(in, in.resolve(ref), at.Detail)
			}
		}
	})
	return panel
}

// kindOf reports false if the cluster does not serve a resource.
func (in inspector) kindOf(resource schema.GroupResource) (observe.Kind, bool) {
	if i := slices.IndexFunc(in.Kinds, func(k observe.Kind) bool { return k.Resource == resource }); i >= 0 {
		return in.Kinds[i], true
	}
	return observe.Kind{}, false
}

// resolve fills in a reference's kind, if the cluster serves it, and removes the namespace of a cluster-scoped kind.
func (in inspector) resolve(ref object.Ref) object.Ref {
	if kind, served := in.kindOf(ref.Resource); served {
		ref.Kind = kind.Kind
		if !kind.Namespaced {
			ref.Namespace = ""
		}
	}
	return ref
}

func (in inspector) ownersOf(o *object.Object) (owners []object.Ref) {
	for _, ref := range o.Owners {
		kind, _ := in.Kind(ref.Kind + "." + schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group)
		owner := object.Ref{Resource: kind.Resource, Kind: ref.Kind, Namespace: o.Namespace, Name: ref.Name}
		owners = append(owners, in.resolve(owner))
	}
	return owners
}
