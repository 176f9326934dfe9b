package takeaway

import (
	"oplab/internal/cluster/object"
)

// export holds the state of one download. The types that embed it each add one kind of step to the file.
type export struct {
	*inventory
	redactor *redactor
	file     file
	// installed maps each object that a step installs to its manifest in that install.
	installed map[*object.Object]fields
	// copies caches the results of [installer.copiedManifest].
	copies map[*object.Object]fields
	// own holds the objects that need a manifest in the file.
	own map[*object.Object]bool
	// namespaces holds the namespaces that a step has created.
	namespaces map[string]bool
	// awaited holds the objects that a step has waited for.
	awaited map[*object.Object]bool
}

func newExport(in *inventory) *export {
	return &export{
		inventory:  in,
		redactor:   newRedactor(in),
		installed:  map[*object.Object]fields{},
		copies:     map[*object.Object]fields{},
		own:        map[*object.Object]bool{},
		namespaces: map[string]bool{},
		awaited:    map[*object.Object]bool{},
	}
}

// findOwn marks the objects that people created and that no step installs. It adds a note for each object that cannot
// be created again.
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
		case e.isLeftOver(o) && (hasKind(o, secretKind) || hasKind(o, volumeKind)):
			e.file.note("%s is not in this file. A controller created it for an object that no longer exists.",
				describe(o.Ref()))
		case e.needsManifest(o):
			e.own[o] = true
		}
	}
}

// willBeGenerated reports whether a controller of the new cluster has to make an object.
func (e *export) willBeGenerated(o *object.Object) bool {
	return isGenerated(o) && !e.own[o] && e.installed[o] == nil && e.initial[o.Ref()] == nil
}

// willExist reports whether the new cluster will have an object with the same name.
func (e *export) willExist(o *object.Object) bool {
	if e.willBeGenerated(o) {
		return !o.Deleting && !e.isLeftOver(o) && hasStableName(o)
	}
	return e.own[o] || e.installed[o] != nil || e.initial[o.Ref()] != nil
}

// redact returns a part of an object with placeholders for Secrets' values, and the names of their variables.
func (e *export) redact(o *object.Object, part any) (any, []string) {
	redacted, names := e.redactor.value(part)
	for _, name := range names {
		e.file.require(name)[describe(o.Ref())] = true
	}
	return redacted, names
}

// createNamespace creates one of the user's own namespaces before its manifest is applied, for a command that needs the
// namespace.
func (e *export) createNamespace(title, name string) {
	if e.own[e.get(namespaceKind, "", name)] && !e.namespaces[name] {
		e.namespaces[name] = true
		// Unlike kubectl create alone, this also works if the namespace exists.
		e.file.run(title, "kubectl create namespace "+name+" --dry-run=client -o yaml | "+applyCommand+"-")
	}
}
