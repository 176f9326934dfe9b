package takeaway

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

// editStock repeats the changes to objects that came with the cluster. They come early, because a node's taints or
// the default StorageClass decide what becomes of later objects.
func (e *export) editStock() {
	const title = "Repeat your changes to objects that the cluster had from the start, such as nodes."
	for _, original := range e.catalog.Stock {
		switch o := original.Ref().In(e.view); {
		case o == nil || o.Deleting:
			e.file.note("You deleted %s, which the cluster had from the start. "+
				"The steps do not delete it, because a real cluster may need it.", describe(original.Ref()))
		case !e.own[o]:
			if e.patch(title, o, original.Fields()) && is(o, nodeKind) {
				e.file.note("A step changes the node %s. If your cluster has no node with that name, edit that step.",
					o.Name)
			}
		}
	}
}

// editAdmission repeats the changes to installed CRDs and the deletion of webhooks, on which later objects may depend.
func (e *export) editAdmission(installs []install) {
	const title = "Repeat your changes to the CRDs and webhooks that the earlier steps installed."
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
	const title = "Repeat your changes to the objects that the earlier steps installed."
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
	const title = "Repeat your changes to objects that controllers create."
	for _, o := range e.objects {
		wasWritten := o.Origin.Recorded().Managers != nil || hasToolEntry(o)
		if !e.willBeGenerated(o) || o.Deleting || !wasWritten && len(managedFields(o)) > 0 {
			continue
		}
		switch unchanged := isUnchanged(o, nil); {
		case unchanged && (!wasWritten || len(ownersByHand(o)) > 0):
		case unchanged:
			e.file.note("You changed %s, which a controller created. "+
				"If you removed a field, remove it on the new cluster too.", describe(o.Ref()))
		case o.Kind == "InstallPlan" && e.own[e.firstCause(o)]: // See repeatAction.
		case !hasStableName(o):
			e.file.note("Your change to %s is not in this file. "+
				"A controller created that object, and may give it another name on the new cluster.", describe(o.Ref()))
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
		e.file.note("If you changed %s, that change is not in this file, because it cannot be written as a patch.",
			describe(o.Ref()))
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
	e.file.run(title, guard+e.patchCommand(o, e.patchWord(o, changes, &body)))
	return true
}

// patchVersions changes single fields of a CRD's versions. A merge patch would replace the real project's schemas
// with the lab's simplified ones.
func (e *export) patchVersions(title string, o *object.Object, original fields) {
	if original == nil || !hasChanged(o) {
		e.file.note("%s has different versions or schemas in the lab. The steps do not repeat that difference.",
			describe(o.Ref()))
		return
	}
	patch := operations("/spec/versions", lookUp(original, "spec", "versions"), lookUp(o.Fields(), "spec", "versions"))
	e.file.run(title, "kubectl patch "+e.target(o.Ref())+" --type=json -p "+e.patchWord(o, patch, new(shellJSON)))
}

// patchWord returns a patch as a shell word, in which the shell fills in any secret values.
func (e *export) patchWord(o *object.Object, patch any, body *shellJSON) string {
	redacted, variables := e.redact(o, patch)
	if len(variables) == 0 {
		return body.word(redacted)
	}
	return `"$(printf %s ` + body.word(redacted) + " | " + e.file.fill(variables) + `)"`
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
	const title = "Add the owner references that you set yourself."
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
				e.file.note("%s has an owner that the new cluster will not have. The steps do not add that owner reference.",
					describe(o.Ref()))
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
