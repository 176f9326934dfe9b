package takeaway

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// install is a project's manifest or a Helm release, with the commands that install it.
type install struct {
	title    string
	commands []string
	// namespace has to exist first. It may be empty.
	namespace string
	// hasValues is true for a Helm release whose values a person has set.
	hasValues bool
	// objects are those that came from it, and deleted those that it has but the cluster no longer does.
	objects []*object.Object
	deleted []object.Ref
}

// distinctive lists the kinds that show that a project is installed. A Namespace or a ServiceAccount could be anyone's.
var distinctive = []string{definitionKind.Kind, "ClusterRole", "Deployment", "StatefulSet", subscriptionKind.Kind}

// match is how one of the catalog's files, applied in one namespace, compares with the cluster.
type match struct {
	install
	file      observe.CatalogFile
	manifests map[*object.Object]*unstructured.Unstructured
	// recorded is true if the line that created a distinctive object had read the file's address.
	recorded bool
}

// findInstalls takes the objects that came from the catalog's files. Files overlap, so it takes the best match first.
func (e *export) findInstalls() (installs []install) {
	var matches []match
	for _, file := range e.catalog.Files {
		for _, namespace := range e.likelyNamespaces(file) {
			matches = append(matches, match{file: file, install: install{namespace: namespace}})
		}
	}
	for {
		for i, m := range matches {
			matches[i] = e.compare(m.file, m.namespace)
		}
		if matches = slices.DeleteFunc(matches, func(m match) bool { return !e.isInstalled(m) }); len(matches) == 0 {
			return installs
		}
		best := slices.MaxFunc(matches, compareMatches)
		for o, manifest := range best.manifests {
			if e.installed[o] = e.copiedManifest(o); e.installed[o] == nil {
				e.installed[o] = manifest.Object
			}
		}
		best.title = "Install " + best.file.Address + "."
		best.commands = []string{
			"kubectl apply --server-side --force-conflicts" + inNamespace(best.namespace) + " -f " + best.file.Address,
		}
		if best.file.LabOnly {
			e.file.note("%s exists only in the lab. On a real cluster, install that project as its own documentation says.",
				best.file.Address)
		}
		installs = append(installs, best.install)
	}
}

// compareMatches prefers the real address that was used, then the closer match, and then a real address to the lab's.
func compareMatches(a, b match) int {
	rank := func(m match) []int {
		return []int{count(m.recorded && !m.file.LabOnly), len(m.objects) - len(m.deleted), count(!m.file.LabOnly)}
	}
	return slices.Compare(rank(a), rank(b))
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// likelyNamespaces returns where a file may have been applied. It gives an empty name if the file names its own.
func (e *export) likelyNamespaces(file observe.CatalogFile) []string {
	found, fallback := map[string]bool{}, ""
	for _, manifest := range file.Objects {
		kind := e.kinds[manifest.GroupVersionKind().GroupKind()]
		if !kind.Namespaced || manifest.GetNamespace() != "" {
			continue
		}
		fallback = metav1.NamespaceDefault
		for _, o := range e.view.List(kind.Resource, "") {
			if o.Name == manifest.GetName() {
				found[o.Namespace] = true
			}
		}
	}
	if len(found) == 0 {
		return []string{fallback}
	}
	return sortedKeys(found)
}

// compare finds a file's objects among those that nothing else has taken.
func (e *export) compare(file observe.CatalogFile, namespace string) match {
	m := match{file: file, install: install{namespace: namespace}, manifests: map[*object.Object]*unstructured.Unstructured{}}
	for _, manifest := range file.Objects {
		ref, served := e.placeOf(manifest, namespace)
		switch o := ref.In(e.view); {
		case !served:
		case o == nil || o.Deleting:
			m.deleted = append(m.deleted, ref)
		case e.installed[o] == nil && !e.own[o] && e.needsManifest(o):
			m.objects, m.manifests[o] = append(m.objects, o), manifest
			wasRead := slices.Contains(o.Origin.Recorded().Fetched, file.Address)
			m.recorded = m.recorded || wasRead && slices.Contains(distinctive, o.Kind)
		}
	}
	return m
}

// isInstalled trusts the record if there is one. A file that was downloaded earlier is known by its contents.
func (e *export) isInstalled(m match) bool {
	return m.recorded || slices.ContainsFunc(m.objects, func(o *object.Object) bool {
		return slices.Contains(distinctive, o.Kind) && e.copiedManifest(o) != nil
	})
}

// copiedManifest returns the catalog's manifest that an object is an exact copy of, or nil.
// Two files of one project may have the same object with different labels, so it looks in all of them.
func (e *export) copiedManifest(o *object.Object) fields {
	if manifest, known := e.copies[o]; known {
		return manifest
	}
	e.copies[o] = nil
	for _, file := range e.catalog.Files {
		for _, other := range file.Objects {
			if other.GetName() == o.Name && other.GetKind() == o.Kind && isUnchanged(o, other.Object) {
				e.copies[o] = other.Object
				return other.Object
			}
		}
	}
	return nil
}

// install adds the steps of the installs, each after those whose kinds it uses, and otherwise oldest first.
func (e *export) install(installs []install) {
	slices.SortStableFunc(installs, func(a, b install) int {
		return cmp.Or(cmp.Compare(e.stage(a), e.stage(b)), a.created().Compare(b.created()))
	})
	for _, in := range installs {
		e.createNamespace(in.title, in.namespace)
		for _, o := range in.objects {
			if definition := e.definitionOf(o); definition != nil && !slices.Contains(in.objects, definition) {
				e.await(in.title, definition)
			}
		}
		e.file.run(in.title, in.commands...)
		for _, o := range in.objects {
			if is(o, deploymentKind) && e.willStart(in, o) {
				e.await(in.title, o)
			}
		}
	}
	e.editAdmission(installs)
}

// stage is 0 for an install of CRDs alone, 1 for an operator, 2 for one with custom resources, and 3 for those alone.
func (e *export) stage(in install) int {
	hasOperator := slices.ContainsFunc(in.objects, func(o *object.Object) bool { return is(o, deploymentKind) })
	hasCustom := slices.ContainsFunc(in.objects, func(o *object.Object) bool { return e.definitionOf(o) != nil })
	if hasCustom {
		return 3 - count(hasOperator)
	}
	return count(slices.ContainsFunc(in.objects, func(o *object.Object) bool { return !is(o, definitionKind) }))
}

func (in install) created() (first time.Time) {
	for _, o := range in.objects {
		if first.IsZero() || o.Created.Before(first) {
			first = o.Created
		}
	}
	return first
}
