// Package observe defines what the board and a lesson's checks can see of a cluster. They see its objects and kinds,
// as a client with a cache would. They also see records that only a simulator keeps, such as the journal.
package observe

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
)

// View is a cluster at one moment. It stays valid and unchanged while the cluster continues to run.
type View struct {
	object.Reader
	Revision  int64
	Now       time.Time
	Kinds     []Kind
	Operators []Operator
	Dials     map[DialID]Dial
	Outside   Outside
	// Paused names the built-in controllers that are switched off.
	Paused []string
	// Watched holds the resources that the running controllers watch.
	Watched map[schema.GroupResource]bool
	// Journal holds the latest entries, oldest first, and Since is when it was last cleared.
	Journal []Entry
	Since   time.Time
	// Requests holds the latest writes, oldest first.
	Requests []*Request
	// NotSimulated returns a sentence for each part of an object that a real cluster would act on, and the lab
	// does not.
	NotSimulated func(*object.Object) []string
	// Catalog returns the same value for every cluster. The first call is slow.
	Catalog func() (*Catalog, error)
}

// Outside is the simulated state outside a cluster's API, such as an airline's bookings, etcd's keys, and buckets.
type Outside map[string]string

// Keys returns, in order, the keys that start with prefix.
func (o Outside) Keys(prefix string) []string {
	keys := slices.Sorted(maps.Keys(o))
	return slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

// Kind is one entry of discovery.
type Kind struct {
	schema.GroupVersionKind
	Resource   schema.GroupResource
	ShortNames []string
	Namespaced bool
	// Custom is true when a CRD defines the kind.
	Custom bool
}

// Operator is a controller that the catalog can run in a pod.
type Operator struct {
	Name  string
	Kind  schema.GroupVersionKind
	Image Image
	// Main is true for the first controller of a program that has a dial.
	Main bool
	// Leader is the pod in which the controller is running now, or empty.
	Leader types.UID
}

// Image recognizes the containers that run a program.
type Image struct {
	Repository string
	// Subcommand, if set, must be among the container's command and arguments.
	Subcommand string
	// Binary, if set, is the path to which an init container copies the program. A container whose command starts with
	// that path runs the program, whatever its image is.
	Binary string
}

// RunsIn reports whether a container runs the program. The image may have any tag or digest.
func (i Image) RunsIn(c corev1.Container) bool {
	rest, found := strings.CutPrefix(c.Image, i.Repository)
	sameRepository := found && (rest == "" || rest[0] == ':' || rest[0] == '@')
	copiedIn := len(c.Command) > 0 && i.Binary != "" && c.Command[0] == i.Binary
	if !sameRepository && !copiedIn {
		return false
	}
	return i.Subcommand == "" || slices.Contains(c.Command, i.Subcommand) || slices.Contains(c.Args, i.Subcommand)
}

// Named reports whether name is the kind's name, singular or plural, in any case, with or without its group.
func (k Kind) Named(name string) bool {
	return k.named(strings.Cut(name, "."))
}

func (k *Kind) named(name, group string, qualified bool) bool {
	if qualified && group != k.Group {
		return false
	}
	return strings.EqualFold(name, k.Kind) || strings.EqualFold(name, k.Resource.Resource)
}

// Kind finds a served kind by any name that [Kind.Named] accepts, or else by a short name.
func (v *View) Kind(name string) (Kind, bool) {
	bare, group, qualified := strings.Cut(name, ".")
	for i := range v.Kinds {
		if v.Kinds[i].named(bare, group, qualified) {
			return v.Kinds[i], true
		}
	}
	i := slices.IndexFunc(v.Kinds, func(k Kind) bool { return slices.Contains(k.ShortNames, name) })
	if i < 0 {
		return Kind{}, false
	}
	return v.Kinds[i], true
}

// Manifest is an object that a command tried to store.
type Manifest struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
	// Unknown is true when the server did not serve its kind.
	Unknown bool
}

// IsDefault reports whether an object came with the cluster, as [object.Origin.IsDefault] does. An object that was
// saved before clusters recorded origins counts if a new cluster has an object with its name.
func (v *View) IsDefault(o *object.Object) bool {
	if o.Origin != nil {
		return o.Origin.IsDefault()
	}
	catalog, err := v.Catalog()
	hasItsName := func(initial *object.Object) bool { return initial.Ref() == o.Ref() }
	return err == nil && slices.ContainsFunc(catalog.Initial, hasItsName)
}
