// Package takeaway writes the file behind the Download button. The file has the steps and manifests that rebuild a
// learner's cluster on another Kubernetes cluster.
//
// The package uses facts about objects, and never reads the text of a command. Each object's [object.Source] says who
// created it, and its managedFields say who set each field. The [observe.Catalog] says which objects each install and
// each new cluster has. With these facts, every object belongs to one of five groups:
//
//   - It belongs to a Helm release of a known chart. A step installs the release (helm.go).
//   - It came from a project's install manifest. A step applies the real project's file (installs.go).
//   - A person wrote it. Its manifest is in the file (manifest.go), after the objects that it needs (parts.go).
//   - The cluster had it from the start.
//   - A controller created it, and will create it again.
//
// A person's changes to an object that has no manifest in the file become a patch (edits.go). Secrets become commands
// with placeholders (secrets.go), and their values are removed from everything else (redact.go). The steps fill in
// the placeholders from shell variables (placeholders.go).
package takeaway

import (
	"fmt"

	"oplab/internal/cluster/observe"
)

// Manifests returns one YAML file. Its opening comment lists the commands to run, in order, and says what is left out.
func Manifests(view observe.View) ([]byte, error) {
	catalog, err := view.Catalog()
	if err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}
	e := newExport(newInventory(view, catalog))
	helm := helmInstaller{e}
	install := installer{e}
	apply := applier{e}
	edit := editor{e}

	// Record every secret value before any step is written.
	releases := helm.readReleases()
	for _, o := range e.objects {
		e.redactor.recordEmbedded(o)
	}
	for _, o := range e.objects {
		literalScanner{e}.recordLiterals(o)
	}

	// Decide which group each object belongs to.
	installs := helm.claimReleases(releases)
	installs = append(installs, install.findInstalls()...)
	e.findOwn()
	refused := apply.separateRefused()

	// Add the steps, in the order in which they must run.
	definitions, parts := apply.splitIntoParts(len(installs) > 0)
	apply.applyPart(definitions)
	install.addSteps(installs)
	edit.editAdmission(installs)
	edit.editInitial()
	for _, part := range parts {
		apply.applyPart(part)
	}
	edit.editGenerated()
	edit.setOwners()
	edit.editInstalled(installs)
	e.file.apply("Edit the objects at the end of this file so that they match the schemas of their CRDs. "+
		"Then apply them.", refused)

	data, err := e.file.bytes(e.redactor.meaningOf)
	if e.redactor.exhausted() {
		return nil, errTooLarge
	}
	return data, err
}
