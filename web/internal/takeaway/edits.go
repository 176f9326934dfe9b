package takeaway

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

// editor adds the steps that repeat a person's changes to objects that have no manifest in the file.
type editor struct{ *export }

// editInitial repeats the changes to objects that the cluster had from the start. These steps come early, because a
// node's taints and the default StorageClass affect the objects that are created later.
func (e editor) editInitial() {
	const title = "Repeat your changes to objects that the cluster had from the start, such as nodes."
	for _, original := range e.catalog.Initial {
		switch o := original.Ref().In(e.view); {
		case o == nil || o.Deleting:
			e.file.note("You deleted %s, which the cluster had from the start. "+
				"The steps do not delete it, because a real cluster may need it.", describe(original.Ref()))
		case !e.own[o]:
			if e.patch(title, o, original.Fields()) && hasKind(o, nodeKind) {
				e.file.note("A step changes the node %s. If your cluster has no node with that name, edit that step.",
					o.Name)
			}
		}
	}
}

// editAdmission repeats the changes to installed CRDs and the deletion of webhooks. Later objects may depend on both.
func (e editor) editAdmission(installs []install) {
	const title = "Repeat your changes to the CRDs and webhooks that the earlier steps installed."
	for _, in := range installs {
		for _, o := range in.objects {
			if hasKind(o, definitionKind) {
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

// editInstalled repeats the other changes to installed objects. These steps come last, because a change may stop an
// operator.
func (e editor) editInstalled(installs []install) {
	const title = "Repeat your changes to the objects that the earlier steps installed."
	for _, in := range installs {
		for _, o := range in.objects {
			if !hasKind(o, definitionKind) {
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
func (e editor) editGenerated() {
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
		case o.Kind == "InstallPlan" && e.own[e.firstCause(o)]: // applier.repeatAction approves the InstallPlan.
		case !hasStableName(o):
			e.file.note("Your change to %s is not in this file. "+
				"A controller created that object, and may give it another name on the new cluster.", describe(o.Ref()))
		default:
			e.waitFor(title, o)
			e.patch(title, o, nil)
		}
	}
}

// patch adds the command that makes a person's changes to an object, compared with original. It adds nothing if there
// are no changes.
func (e editor) patch(title string, o *object.Object, original fields) (changed bool) {
	if e.copies[o] != nil && e.installed[o] != nil {
		return false
	}
	if e.installed[o] != nil && isAsAnEarlierReleaseInstalledIt(o) && !isUnchanged(o, original) {
		e.file.note("Some objects that you installed with an earlier release of the lab differ from their project's " +
			"file. The steps use the project's file. If you edited that file before you applied it, edit it again.")
		return false
	}
	changes, err := changesTo(o, original)
	if err != nil {
		e.file.note("If you changed %s, that change is not in this file, because it cannot be written as a patch.",
			describe(o.Ref()))
		return false
	}
	if spec := mapAt(changes, "spec"); hasKind(o, definitionKind) && spec["versions"] != nil {
		e.patchVersions(title, o, original)
		delete(spec, "versions")
		if len(spec) == 0 {
			delete(changes, "spec")
		}
	}
	if len(changes) == 0 {
		return false
	}
	var body shellJSON
	guard := ""
	if hasKind(o, secretKind) {
		guard = e.hideSecretData(o, changes, &body)
	}
	e.file.run(title, guard+e.patchCommand(o, e.patchWord(o, changes, &body)))
	return true
}

// isAsAnEarlierReleaseInstalledIt reports whether an object was saved without a source, and nobody has written to it
// since its creation. The catalog's files change between releases, so a difference from them is not a person's change.
func isAsAnEarlierReleaseInstalledIt(o *object.Object) bool {
	hasSource := o.Origin != nil && o.Origin.Source != nil
	if hasSource || object.As[metav1.PartialObjectMetadata](o).Generation > 1 {
		return false
	}
	writes := slices.DeleteFunc(slices.Clone(managedFields(o)), func(entry metav1.ManagedFieldsEntry) bool {
		return !isPerson(o, entry)
	})
	return len(writes) == 1 && (writes[0].Time == nil || !writes[0].Time.After(o.Created))
}

// patchVersions changes single fields of a CRD's versions. A merge patch would replace the real project's schemas with
// the lab's simplified schemas.
func (e editor) patchVersions(title string, o *object.Object, original fields) {
	if original == nil || !hasChanged(o) {
		e.file.note("%s has different versions or schemas in the lab. The steps do not repeat that difference.",
			describe(o.Ref()))
		return
	}
	before := lookUp(original, "spec", "versions")
	after := lookUp(o.Fields(), "spec", "versions")
	patch := diffAsJSONPatch("/spec/versions", before, after)
	e.file.run(title, "kubectl patch "+e.target(o.Ref())+" --type=json -p "+e.patchWord(o, patch, new(shellJSON)))
}

// patchWord returns a patch as a shell word, in which the shell fills in any secret values.
func (e editor) patchWord(o *object.Object, patch any, body *shellJSON) string {
	redacted, variables := e.redact(o, patch)
	if len(variables) == 0 {
		return body.word(redacted)
	}
	return `"$(printf %s ` + body.word(redacted) + " | " + e.file.fill(variables) + `)"`
}

func (e editor) patchCommand(o *object.Object, body string) string {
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

// setOwners adds owner references after both objects exist. A manifest cannot hold a reference, because the reference
// needs the owner's new UID.
func (e editor) setOwners() {
	const title = "Add the owner references that you set yourself."
	for _, o := range e.objects {
		if len(o.Owners) == 0 || !e.willExist(o) {
			continue
		}
		var body shellJSON
		var references []any
		for _, item := range ownersByHand(o) {
			reference, _ := item.(fields)
			kind := schema.FromAPIVersionAndKind(stringAt(reference, "apiVersion"), stringAt(reference, "kind")).
				GroupKind()
			owner := e.get(kind, o.Namespace, stringAt(reference, "name"))
			if owner == nil || !e.willExist(owner) {
				e.file.note("%s has an owner that the new cluster will not have. "+
					"The steps do not add that owner reference.",
					describe(o.Ref()))
				continue
			}
			for _, each := range []*object.Object{o, owner} {
				if e.willBeGenerated(each) {
					e.waitFor(title, each)
				}
			}
			uid := body.expansion(`"$(kubectl get ` + e.target(owner.Ref()) + ` -o jsonpath='{.metadata.uid}')"`)
			references = append(references, withField(reference, "uid", uid))
		}
		if len(references) > 0 {
			e.file.run(title, e.patchCommand(o, body.word(fields{"metadata": fields{"ownerReferences": references}})))
		}
	}
}
