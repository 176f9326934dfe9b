package takeaway

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/object"
)

// editStock repeats the changes to objects that came with the cluster. They come early, because a node's taints or
// the default StorageClass decide what becomes of later objects.
func (e *export) editStock() {
	for _, original := range e.catalog.Stock {
		switch o := original.Ref().In(e.view); {
		case o == nil || o.Deleting:
			e.file.note("You deleted %s, which came with the cluster. No step deletes it, because a real cluster needs its own.",
				describe(original.Ref()))
		case !e.own[o]:
			if e.patch("Change what came with the cluster.", o, original.Fields()) && is(o, nodeKind) {
				e.file.note("A step changes the node %s. Change that name if your cluster has no such node.", o.Name)
			}
		}
	}
}

// editAdmission repeats the changes to installed CRDs and the deletion of webhooks, on which later objects may depend.
func (e *export) editAdmission(installs []install) {
	const title = "Change what the cluster accepts."
	for _, in := range installs {
		for _, o := range in.objects {
			if is(o, definitionKind) {
				e.patch(title, o, e.installed[o])
			}
		}
		for _, ref := range in.deleted {
			if isWebhookConfiguration(ref) {
				e.file.run(title, "kubectl delete --ignore-not-found "+e.target(ref))
			}
		}
	}
}

// editInstalled repeats the other changes to installed objects. They come last, because they may stop an operator.
func (e *export) editInstalled(installs []install) {
	const title = "Change what was installed."
	for _, in := range installs {
		for _, o := range in.objects {
			if !is(o, definitionKind) {
				e.patch(title, o, e.installed[o])
			}
		}
		for _, ref := range slices.Backward(in.deleted) {
			if !isWebhookConfiguration(ref) {
				e.file.run(title, "kubectl delete --ignore-not-found --wait=false "+e.target(ref))
			}
		}
	}
}

// editGenerated repeats the changes to objects that controllers made.
func (e *export) editGenerated() {
	const title = "Change what controllers have made."
	for _, o := range e.objects {
		wasWritten := o.Origin.Recorded().Managers != nil || hasToolEntry(o)
		if !e.willBeGenerated(o) || o.Deleting || !wasWritten && len(managedFields(o)) > 0 {
			continue
		}
		switch unchanged := isUnchanged(o, nil); {
		case unchanged && (!wasWritten || len(ownersByHand(o)) > 0):
		case unchanged:
			e.file.note("You changed %s, which a controller made. If you removed a field, remove it again.", describe(o.Ref()))
		case o.Kind == "InstallPlan" && e.own[e.firstCause(o)]: // See repeatAction.
		case !hasStableName(o):
			e.file.note("Your change to %s is left out. A controller made that object, and may name it differently.",
				describe(o.Ref()))
		default:
			e.await(title, o)
			e.patch(title, o, nil)
		}
	}
}

// patch adds the command that turns an object's original into what a person has made of it, if they changed anything.
func (e *export) patch(title string, o *object.Object, original fields) (changed bool) {
	if e.copies[o] != nil && e.installed[o] != nil {
		return false
	}
	changes, err := changesTo(o, original)
	if err != nil {
		e.file.note("Any change that you made to %s is left out, because it cannot be written as a patch.", describe(o.Ref()))
		return false
	}
	if spec := mapAt(changes, "spec"); is(o, definitionKind) && spec["versions"] != nil {
		e.patchVersions(title, o, original)
		if delete(spec, "versions"); len(spec) == 0 {
			delete(changes, "spec")
		}
	}
	if len(changes) == 0 {
		return false
	}
	var body shellJSON
	guard := ""
	if is(o, secretKind) {
		guard = e.hideSecretData(o, changes, &body)
	}
	e.file.run(title, guard+e.patchCommand(o, body.word(e.redact(o, changes))))
	return true
}

// patchVersions changes single fields of a CRD's versions. A merge patch would replace the real project's schemas
// with the lab's simplified ones.
func (e *export) patchVersions(title string, o *object.Object, original fields) {
	if original == nil || !hasChanged(o) {
		e.file.note("%s has other versions or schemas than the steps give it. That difference is left out.", describe(o.Ref()))
		return
	}
	patch := operations("/spec/versions", lookUp(original, "spec", "versions"), lookUp(o.Fields(), "spec", "versions"))
	e.file.run(title, "kubectl patch "+e.target(o.Ref())+" --type=json -p "+new(shellJSON).word(e.redact(o, patch)))
}

func (e *export) patchCommand(o *object.Object, body string) string {
	patchType := ""
	if builtInType(o) == nil {
		patchType = " --type=merge"
	}
	return "kubectl patch " + e.target(o.Ref()) + patchType + " -p " + body
}

// ownersByHand returns the owner references that a person has given an object.
func ownersByHand(o *object.Object) []any {
	owners, _ := lookUp(setByPeople(o), "metadata", "ownerReferences").([]any)
	return owners
}

// setOwners gives objects their owners once both exist. A manifest cannot, because a reference holds the owner's UID.
func (e *export) setOwners() {
	const title = "Set the owners that you gave by hand."
	for _, o := range e.objects {
		if len(o.Owners) == 0 || !e.willExist(o) {
			continue
		}
		var body shellJSON
		var references []any
		for _, item := range ownersByHand(o) {
			reference, _ := item.(fields)
			kind := schema.FromAPIVersionAndKind(text(reference, "apiVersion"), text(reference, "kind")).GroupKind()
			owner := e.get(kind, o.Namespace, text(reference, "name"))
			if owner == nil || !e.willExist(owner) {
				e.file.note("%s loses one of its owners, which a new cluster will not have.", describe(o.Ref()))
				continue
			}
			for _, each := range []*object.Object{o, owner} {
				if e.willBeGenerated(each) {
					e.await(title, each)
				}
			}
			uid := body.expansion(`"$(kubectl get ` + e.target(owner.Ref()) + ` -o jsonpath='{.metadata.uid}')"`)
			references = append(references, with(reference, "uid", uid))
		}
		if len(references) > 0 {
			e.file.run(title, e.patchCommand(o, body.word(fields{"metadata": fields{"ownerReferences": references}})))
		}
	}
}

// willExist reports whether the new cluster gets an object of the same name.
func (e *export) willExist(o *object.Object) bool {
	if e.willBeGenerated(o) {
		return !o.Deleting && !e.isLeftOver(o) && hasStableName(o)
	}
	return e.own[o] || e.installed[o] != nil || e.stock[o.Ref()] != nil
}
