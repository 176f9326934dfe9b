// Package takeaway writes the file that Download gives: the steps and manifests that rebuild a cluster elsewhere.
//
// It works from facts about objects, and never reads a command. Each object's [object.Source] says who created it,
// its managedFields say who set each field, and the [observe.Catalog] says what each install and each new cluster
// holds. With those, every object falls into one of five groups:
//
//   - It belongs to a Helm release of a known chart. A step installs the release (helm.go).
//   - It came from a project's install manifest. A step applies the real project's file (installs.go).
//   - A person wrote it. Its manifest is in the file (manifest.go), in a part that comes after what it needs (parts.go).
//   - It came with the cluster.
//   - A controller made it, and will make it again.
//
// What a person changed in an object that they did not write becomes a patch (edits.go). Secrets become commands
// with placeholders (secrets.go), and their values are removed from everything else (redact.go). The steps put
// them back from shell variables (placeholders.go).
package takeaway

import (
	"fmt"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// export is one download, while it is being worked out.
type export struct {
	*inventory
	redactor *redactor
	file     file
	// installed maps each object that a step installs to its manifest there.
	installed map[*object.Object]fields
	// copies remembers the results of copiedManifest.
	copies map[*object.Object]fields
	// own holds the objects that the file itself has to create.
	own map[*object.Object]bool
	// namespaces holds those that a step has created, and awaited the objects that a step has waited for.
	namespaces map[string]bool
	awaited    map[*object.Object]bool
}

// Manifests returns one file of YAML. Its opening comment has the commands to run, in order, and names what is left out.
func Manifests(view observe.View) ([]byte, error) {
	catalog, err := view.Catalog()
	if err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}
	e := &export{
		inventory: newInventory(view, catalog), installed: map[*object.Object]fields{}, own: map[*object.Object]bool{},
		namespaces: map[string]bool{}, awaited: map[*object.Object]bool{}, copies: map[*object.Object]fields{},
	}
	e.redactor = newRedactor(e.inventory)
	releases := e.readReleases()
	for _, o := range e.objects {
		e.redactor.learnEmbedded(o)
	}
	for _, o := range e.objects {
		e.learnLiterals(o)
	}
	installs := e.takeReleases(releases)
	installs = append(installs, e.findInstalls()...)
	e.findOwn()
	refused := e.takeRefused()

	definitions, parts := e.divide(len(installs) > 0)
	e.applyPart(definitions)
	e.install(installs)
	e.editStock()
	for _, part := range parts {
		e.applyPart(part)
	}
	e.editGenerated()
	e.setOwners()
	e.editInstalled(installs)
	e.file.apply(
		"Edit the objects at the end of this file so that they match the schemas of their CRDs. Then apply them.", refused)
	data, err := e.file.bytes(e.redactor.meaningOf)
	if e.redactor.exhausted() {
		return nil, errTooLarge
	}
	return data, err
}

// findOwn takes the objects that people made and no step installs. It names those that cannot be made again.
func (e *export) findOwn() {
	for _, o := range e.objects {
		if e.installed[o] != nil || isReleaseRecord(o) {
			continue
		}
		switch {
		case o.Deleting && isByPerson(o):
			e.file.note("%s is being deleted, so it is not in this file.", describe(o.Ref()))
		case o.Deleting:
		case isByConnectedOperator(o):
			program := e.redactor.text(o.Origin.Recorded().Client)
			e.file.note("%s is not in this file. The program %s created it, so run that program again.",
				describe(o.Ref()), program)
		case e.isLeftOver(o) && (is(o, secretKind) || is(o, volumeKind)):
			e.file.note("%s is not in this file. A controller created it for an object that no longer exists.",
				describe(o.Ref()))
		case e.needsManifest(o):
			e.own[o] = true
		}
	}
}
