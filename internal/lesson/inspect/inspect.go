// Package inspect answers what a real cluster cannot be asked: why an object exists, why nothing is happening to it,
// and what became of a write. It works from the cluster's state for any kind, and knows no HTML.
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

// The targets that are lists. Any other is made by [ObjectTarget], [WriteTarget] or [ControllerTarget].
const (
	Objects = "objects"
	Writes  = "writes"
)

// ObjectTarget returns the name by which a page asks for an object.
func ObjectTarget(ref object.Ref) string {
	return "object/" + ref.Resource.String() + "/" + ref.Namespace + "/" + ref.Name
}

// WriteTarget is [ObjectTarget] for a request's trace.
func WriteTarget(seq int) string { return "write/" + strconv.Itoa(seq) }

// ControllerTarget is [ObjectTarget] for a controller.
func ControllerTarget(name string) string { return "controller/" + name }

// Link leads to another target. One with no Target is plain text.
type Link struct{ Label, Target string }

func linkTo(ref object.Ref) Link { return Link{ref.String(), ObjectTarget(ref)} }

// Panel is one frame of the inspector. At most one of its pointers is set; with none, the target is no longer known.
type Panel struct {
	Index      *Index
	Writes     *WriteList
	Object     *Object
	Trace      *Trace
	Controller *Controller
	Failed     bool
}

// inspector looks at one moment of a cluster.
type inspector struct {
	*observe.View
	cluster observe.Cluster
}

// Build lays out what a screen's inspector is open on.
func Build(screen play.Screen) (panel Panel) {
	at := screen.Inspecting()
	// A learner can store any object, and one that we misread must not end the server.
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
			panel.Index = in.index(at.Detail, screen.Stock)
		case Writes:
			panel.Writes = in.writeList(at.Detail)
		case "write":
			seq, _ := strconv.Atoi(rest) // There is no write 0.
			panel.Trace = in.trace(seq)
		case "controller":
			panel.Controller = in.controller(rest)
		case "object":
			if parts := strings.SplitN(rest, "/", 3); len(parts) == 3 {
				panel.Object = in.object(in.named(object.Ref{Resource: schema.ParseGroupResource(parts[0]), Namespace: parts[1], Name: parts[2]}), at.Detail)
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

// named fills in a reference's kind, if the cluster knows it.
func (in inspector) named(ref object.Ref) object.Ref {
	if kind, served := in.kindOf(ref.Resource); served {
		if ref.Kind = kind.Kind; !kind.Namespaced {
			ref.Namespace = ""
		}
	}
	return ref
}

func (in inspector) ownersOf(o *object.Object) (owners []object.Ref) {
	for _, ref := range o.Owners {
		kind, _ := in.Kind(ref.Kind + "." + schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group)
		owners = append(owners, in.named(object.Ref{Resource: kind.Resource, Kind: ref.Kind, Namespace: o.Namespace, Name: ref.Name}))
	}
	return owners
}
