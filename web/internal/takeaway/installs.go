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
	// namespace must exist before the commands run. It may be empty.
	namespace string
	// hasValues is true for a Helm release whose values a person has set.
	hasValues bool
	// objects are the objects that the install created. deleted names the objects that it created but the cluster no
	// longer has.
	objects []*object.Object
	deleted []object.Ref
}

// identifyingKinds lists the kinds that show that a project is installed. A Namespace or a ServiceAccount does not,
// because the user could have created it.
var identifyingKinds = []string{definitionKind.Kind, "ClusterRole", "Deployment", "StatefulSet", subscriptionKind.Kind}

// match is how one of the catalog's files, applied in one namespace, compares with the cluster.
type match struct {
	install
	file      observe.CatalogFile
	manifests map[*object.Object]*unstructured.Unstructured
	// recorded is true if the shell line that created an object of an identifying kind had read the file's address.
	recorded bool
}

// installer finds the projects that were installed from the catalog's files, and adds the steps of all installs.
type installer struct{ *export }

// findInstalls marks the objects that came from the catalog's files as installed. Several files may contain the same
// object, so the file that matches best claims its objects first.
func (e installer) findInstalls() (installs []install) {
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
		matches = slices.DeleteFunc(matches, func(m match) bool { return !e.isInstalled(m) })
		if len(matches) == 0 {
			return installs
		}
		best := slices.MaxFunc(matches, compareMatches)
		for o, manifest := range best.manifests {
			e.installed[o] = e.copiedManifest(o)
			if e.installed[o] == nil {
				e.installed[o] = manifest.Object
			}
		}
		best.title = "Install " + best.file.Address + "."
		best.commands = []string{
			"kubectl apply --server-side --force-conflicts" + inNamespace(best.namespace) + " -f " + best.file.Address,
		}
		if best.file.LabOnly {
			e.file.note("%s exists only in the lab. "+
				"On a real cluster, install that project as its own documentation says.",
				best.file.Address)
		}
		installs = append(installs, best.install)
	}
}

// compareMatches prefers a real address that was used, then the closer match, and then a real address over an address
// that exists only in the lab.
func compareMatches(a, b match) int {
	rank := func(m match) []int {
		return []int{
			boolToInt(m.recorded && !m.file.LabOnly),
			len(m.objects) - len(m.deleted),
			boolToInt(!m.file.LabOnly),
		}
	}
	return slices.Compare(rank(a), rank(b))
}

func boolToInt(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// likelyNamespaces returns the namespaces in which a file may have been applied. It returns one empty name if the
// file's objects name their own namespaces.
func (e installer) likelyNamespaces(file observe.CatalogFile) []string {
	found := map[string]bool{}
	fallback := ""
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

// compare finds a file's objects among the objects that no other install has claimed.
func (e installer) compare(file observe.CatalogFile, namespace string) match {
	m := match{
		file:      file,
		install:   install{namespace: namespace},
		manifests: map[*object.Object]*unstructured.Unstructured{},
	}
	for _, manifest := range file.Objects {
		ref, served := e.refOfManifest(manifest, namespace)
		switch o := ref.In(e.view); {
		case !served:
		case o == nil || o.Deleting:
			m.deleted = append(m.deleted, ref)
		case e.installed[o] == nil && !e.own[o] && e.needsManifest(o):
			m.objects = append(m.objects, o)
			m.manifests[o] = manifest
			wasRead := slices.Contains(o.Origin.Recorded().Fetched, file.Address)
			m.recorded = m.recorded || wasRead && slices.Contains(identifyingKinds, o.Kind)
		}
	}
	return m
}

// isInstalled reports whether a file was applied. If there is no record of that, the file may have been downloaded
// earlier, so it is recognized by its contents.
func (e installer) isInstalled(m match) bool {
	return m.recorded || slices.ContainsFunc(m.objects, func(o *object.Object) bool {
		return slices.Contains(identifyingKinds, o.Kind) && e.copiedManifest(o) != nil
	})
}

// copiedManifest returns the catalog's manifest that an object is an exact copy of, or nil. Two files of one project
// may have the same object with different labels, so it looks in every file.
func (e installer) copiedManifest(o *object.Object) fields {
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

// addSteps adds the steps of the installs. An install comes after the installs that define the kinds which it uses.
// Otherwise the oldest install comes first.
func (e installer) addSteps(installs []install) {
	slices.SortStableFunc(installs, func(a, b install) int {
		return cmp.Or(cmp.Compare(e.stage(a), e.stage(b)), a.created().Compare(b.created()))
	})
	for _, in := range installs {
		e.createNamespace(in.title, in.namespace)
		for _, o := range in.objects {
			if definition := e.definitionOf(o); definition != nil && !slices.Contains(in.objects, definition) {
				e.waitFor(in.title, definition)
			}
		}
		e.file.run(in.title, in.commands...)
		for _, o := range in.objects {
			if hasKind(o, deploymentKind) && e.willStart(in, o) {
				e.waitFor(in.title, o)
			}
		}
	}
}

// stage returns an install's position in the order of steps: 0 if it has only CRDs, 1 for an operator, 2 for an
// operator with custom resources, and 3 for custom resources without an operator.
func (e installer) stage(in install) int {
	hasOperator := slices.ContainsFunc(in.objects, func(o *object.Object) bool { return hasKind(o, deploymentKind) })
	hasCustom := slices.ContainsFunc(in.objects, func(o *object.Object) bool { return e.definitionOf(o) != nil })
	if hasCustom {
		return 3 - boolToInt(hasOperator)
	}
	isNotCRD := func(o *object.Object) bool { return !hasKind(o, definitionKind) }
	return boolToInt(slices.ContainsFunc(in.objects, isNotCRD))
}

func (in install) created() (first time.Time) {
	for _, o := range in.objects {
		if first.IsZero() || o.Created.Before(first) {
			first = o.Created
		}
	}
	return first
}
