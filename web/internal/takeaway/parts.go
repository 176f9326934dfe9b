package takeaway

import (
	"cmp"
	"slices"

	"oplab/internal/cluster/object"
)

// kindOrder lists the built-in kinds that other objects need, in the order in which they are applied.
var kindOrder = []string{
	"Namespace", "CustomResourceDefinition", "PriorityClass", "StorageClass", "ResourceQuota", "LimitRange",
	"ServiceAccount", "ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding", "Secret", "ConfigMap",
}

// applier adds the manifests of the user's own objects, and the steps that apply them.
type applier struct{ *export }

// splitIntoParts splits the user's own objects into parts, so that one kubectl apply can create each part.
// It returns the CRDs separately if an object or an install may need them.
func (e applier) splitIntoParts(hasInstalls bool) (definitions []*object.Object, parts [][]*object.Object) {
	own := slices.DeleteFunc(slices.Clone(e.objects), func(o *object.Object) bool { return !e.own[o] })
	slices.SortStableFunc(own, func(a, b *object.Object) int { return cmp.Compare(e.rank(a), e.rank(b)) })
	hasOwnCRD := func(o *object.Object) bool { return e.own[e.definitionOf(o)] }
	setApart := hasInstalls || slices.ContainsFunc(own, hasOwnCRD)

	parts = make([][]*object.Object, 1)
	for _, o := range own {
		level := e.level(o, maxDepth)
		switch {
		case setApart && hasKind(o, definitionKind):
			definitions = append(definitions, o)
			continue
		case isWebhookConfiguration(o.Ref()):
			level = len(parts) - 1 // A webhook that is not running yet would refuse whatever came after it.
		}
		for len(parts) <= level {
			parts = append(parts, nil)
		}
		parts[level] = append(parts[level], o)
	}
	return definitions, parts
}

// rank returns an object's position within a part: the kinds in [kindOrder], then other built-in kinds, then custom
// kinds, and webhooks last.
func (e applier) rank(o *object.Object) int {
	switch {
	case isWebhookConfiguration(o.Ref()):
		return len(kindOrder) + 2
	case e.definitionOf(o) != nil:
		return len(kindOrder) + 1
	case slices.Contains(kindOrder, o.Kind):
		return slices.Index(kindOrder, o.Kind)
	}
	return len(kindOrder)
}

// level counts how many rounds of work by controllers an object has to wait for. For example, a Subscription is at
// level 0, and an object whose CRD OLM creates for that Subscription is at level 1.
func (e applier) level(o *object.Object, depth int) (level int) {
	for _, needed := range e.needs(o) {
		if cause := e.firstCause(needed); depth > 0 && cause != needed && e.own[cause] {
			level = max(level, 1+e.level(cause, depth-1))
		}
	}
	return level
}

// needs returns an object's CRD and its Namespace, if it has them.
func (e applier) needs(o *object.Object) []*object.Object {
	needed := []*object.Object{e.definitionOf(o), e.get(namespaceKind, "", o.Namespace)}
	return slices.DeleteFunc(needed, func(o *object.Object) bool { return o == nil })
}

// applyPart adds the steps that create some of the user's own objects.
func (e applier) applyPart(part []*object.Object) {
	for _, o := range part {
		e.prepareFor(o)
	}
	title := "Apply your own objects."
	var documents []document
	for _, o := range part {
		d := e.document(o)
		if o.Origin.Recorded().By == object.Lesson {
			d.comment = "The lesson created this object."
		}
		if !hasKind(o, secretKind) || e.createSecret(o, d.manifest) {
			documents = append(documents, d)
		}
	}
	if !slices.ContainsFunc(part, func(o *object.Object) bool { return !hasKind(o, definitionKind) }) {
		title = "Apply your own CRDs."
	}
	e.file.apply(title, documents)
	for _, o := range part {
		e.repeatAction(o)
	}
}

// prepareFor adds the steps that have to come before an object is applied.
func (e applier) prepareFor(o *object.Object) {
	for _, needed := range e.needs(o) {
		if hasKind(needed, definitionKind) || e.willBeGenerated(needed) {
			e.waitFor("Wait until the CRDs, operators and namespaces that your objects use are ready.", needed)
		}
	}
	if hasKind(o, secretKind) || hasKind(o, podKind) {
		e.createNamespace("Create the namespaces for your Secrets and Pods.", o.Namespace)
	}
	// The API server refuses a Pod until its ServiceAccount exists, and no controller tries to create that Pod again.
	if hasKind(o, podKind) && e.namespaces[o.Namespace] {
		if account := e.get(accountKind, o.Namespace, "default"); account != nil && !e.own[account] {
			e.waitFor("Wait until Kubernetes has created the ServiceAccount that your Pods use.", account)
		}
	}
	if e.initial[o.Ref()] != nil && !hasKind(o, nodeKind) && !hasKind(o, namespaceKind) {
		e.file.note("A new cluster already has %s. A step deletes that object, and a later step creates yours.",
			describe(o.Ref()))
		e.file.run("Delete the built-in objects that you replaced with your own.",
			"kubectl delete --ignore-not-found "+e.target(o.Ref()))
	}
}

// repeatAction repeats a one-time request by a person, which is recorded only in the object's status.
func (e applier) repeatAction(o *object.Object) {
	target := e.target(o.Ref())
	current := o.Fields()
	switch kindOf(o) {
	case subscriptionKind:
		if stringAt(current, "spec", "installPlanApproval") == "Manual" &&
			stringAt(current, "status", "installedCSV") != "" {
			const plan = "jsonpath='{.status.installPlanRef.name}'"
			e.file.run("Approve the InstallPlan, as you did in the lab.",
				"kubectl wait --for="+plan+" "+target+timeoutFlag,
				`kubectl patch installplan "$(kubectl get `+target+" -o "+plan+`)"`+inNamespace(o.Namespace)+
					` --type=merge -p '{"spec":{"approved":true}}'`)
		}
	case applicationKind:
		synced := stringAt(current, "status", "operationState", "phase") == "Succeeded"
		if synced && lookUp(current, "spec", "syncPolicy", "automated") == nil {
			e.file.run("Sync the Application, as you did in the lab.",
				"kubectl patch "+target+` --type=merge -p '{"operation":{"sync":{}}}'`)
		}
	}
}
