package takeaway

import (
	"cmp"
	"slices"

	"oplab/internal/cluster/object"
)

// timeout leaves a real cluster time to pull images.
const timeout = " --timeout=5m"

// first lists the built-in kinds that others need, in order.
var first = []string{
	"Namespace", "CustomResourceDefinition", "PriorityClass", "StorageClass", "ResourceQuota", "LimitRange",
	"ServiceAccount", "ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding", "Secret", "ConfigMap",
}

// divide splits the user's own objects into parts, each of which one kubectl apply can create.
// The CRDs are set apart if an object or an install may need them.
func (e *export) divide(hasInstalls bool) (definitions []*object.Object, parts [][]*object.Object) {
	own := slices.DeleteFunc(slices.Clone(e.objects), func(o *object.Object) bool { return !e.own[o] })
	slices.SortStableFunc(own, func(a, b *object.Object) int { return cmp.Compare(e.rank(a), e.rank(b)) })
	setApart := hasInstalls || slices.ContainsFunc(own, func(o *object.Object) bool { return e.own[e.definitionOf(o)] })

	parts = make([][]*object.Object, 1)
	for _, o := range own {
		level := e.level(o, maxDepth)
		switch {
		case setApart && is(o, definitionKind):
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

// rank puts the kinds of [first] before other built-in kinds, then custom ones, and webhooks last.
func (e *export) rank(o *object.Object) int {
	switch {
	case isWebhookConfiguration(o.Ref()):
		return len(first) + 2
	case e.definitionOf(o) != nil:
		return len(first) + 1
	case slices.Contains(first, o.Kind):
		return slices.Index(first, o.Kind)
	}
	return len(first)
}

// level counts the rounds of controllers' work that an object has to wait for. For example, a Subscription is at
// level 0, and an object whose CRD OLM makes for that Subscription is at level 1.
func (e *export) level(o *object.Object, depth int) (level int) {
	for _, needed := range e.needs(o) {
		if cause := e.firstCause(needed); depth > 0 && cause != needed && e.own[cause] {
			level = max(level, 1+e.level(cause, depth-1))
		}
	}
	return level
}

// needs returns an object's CRD and its Namespace, if it has them.
func (e *export) needs(o *object.Object) []*object.Object {
	needed := []*object.Object{e.definitionOf(o), e.get(namespaceKind, "", o.Namespace)}
	return slices.DeleteFunc(needed, func(o *object.Object) bool { return o == nil })
}

// definitionOf returns the CRD of an object's kind, or nil if the kind is built in.
func (in *inventory) definitionOf(o *object.Object) *object.Object {
	if !in.kinds[kindOf(o)].Custom {
		return nil
	}
	return in.get(definitionKind, "", o.Resource.String())
}

// applyPart adds the steps that create some of the user's own objects.
func (e *export) applyPart(part []*object.Object) {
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
		if !is(o, secretKind) || e.createSecret(o, d.manifest) {
			documents = append(documents, d)
		}
	}
	if !slices.ContainsFunc(part, func(o *object.Object) bool { return !is(o, definitionKind) }) {
		title = "Apply your own CRDs."
	}
	e.file.apply(title, documents)
	for _, o := range part {
		e.repeatAction(o)
	}
}

// prepareFor adds the steps that have to come before an object is applied.
func (e *export) prepareFor(o *object.Object) {
	for _, needed := range e.needs(o) {
		if is(needed, definitionKind) || e.willBeGenerated(needed) {
			e.await("Wait until the CRDs, operators and namespaces that your objects use are ready.", needed)
		}
	}
	if is(o, secretKind) || is(o, podKind) {
		e.createNamespace("Create the namespaces for your Secrets and Pods.", o.Namespace)
	}
	// A Pod is refused until its ServiceAccount exists, and unlike a Deployment it is not tried again.
	if is(o, podKind) && e.namespaces[o.Namespace] {
		if account := e.get(accountKind, o.Namespace, "default"); account != nil && !e.own[account] {
			e.await("Wait until Kubernetes has created the ServiceAccount that your Pods use.", account)
		}
	}
	if e.stock[o.Ref()] != nil && !is(o, nodeKind) && !is(o, namespaceKind) {
		e.file.note("A new cluster already has %s. A step deletes that object, and a later step creates yours.",
			describe(o.Ref()))
		e.file.run("Delete the built-in objects that you replaced with your own.",
			"kubectl delete --ignore-not-found "+e.target(o.Ref()))
	}
}

// createNamespace creates one of the user's own namespaces ahead of its manifest, for a command that needs it.
func (e *export) createNamespace(title, name string) {
	if e.own[e.get(namespaceKind, "", name)] && !e.namespaces[name] {
		e.namespaces[name] = true
		// Unlike kubectl create alone, this also works if the namespace exists.
		e.file.run(title, "kubectl create namespace "+name+" --dry-run=client -o yaml | "+applyCommand+"-")
	}
}

// willBeGenerated reports whether a controller of the new cluster has to make an object.
func (e *export) willBeGenerated(o *object.Object) bool {
	return isGenerated(o) && !e.own[o] && e.installed[o] == nil && e.stock[o.Ref()] == nil
}

// await adds the commands that wait until an object exists and can be used, unless an earlier step has them.
func (e *export) await(title string, o *object.Object) {
	if e.awaited[o] {
		return
	}
	e.awaited[o] = true
	if e.willBeGenerated(o) {
		e.file.run(title, "kubectl wait --for=create "+e.target(o.Ref())+timeout)
	}
	switch {
	case is(o, deploymentKind) && (e.installed[o] != nil || !e.isFailing(o)):
		e.file.run(title, "kubectl rollout status "+e.target(o.Ref())+timeout)
	case is(o, definitionKind):
		e.file.runOn(title, "kubectl wait --for=condition=Established"+timeout, e.target(o.Ref()))
		if e.willBeGenerated(o) {
			e.awaitOperatorOf(title, o)
		}
	}
}

// awaitOperatorOf waits for the Deployments that came with a controller's CRD, since they may serve its webhooks.
func (e *export) awaitOperatorOf(title string, definition *object.Object) {
	for _, o := range e.view.List(e.kinds[deploymentKind].Resource, "") {
		if e.willBeGenerated(o) && hasStableName(o) && e.firstCause(o) == e.firstCause(definition) {
			e.await(title, o)
		}
	}
}

// repeatAction repeats a request that a person made once, and that an object's status alone remembers.
func (e *export) repeatAction(o *object.Object) {
	target, current := e.target(o.Ref()), o.Fields()
	switch kindOf(o) {
	case subscriptionKind:
		if text(current, "spec", "installPlanApproval") == "Manual" && text(current, "status", "installedCSV") != "" {
			const plan = "jsonpath='{.status.installPlanRef.name}'"
			e.file.run("Approve the InstallPlan, as you did in the lab.",
				"kubectl wait --for="+plan+" "+target+timeout,
				`kubectl patch installplan "$(kubectl get `+target+" -o "+plan+`)"`+inNamespace(o.Namespace)+
					` --type=merge -p '{"spec":{"approved":true}}'`)
		}
	case applicationKind:
		synced := text(current, "status", "operationState", "phase") == "Succeeded"
		if synced && lookUp(current, "spec", "syncPolicy", "automated") == nil {
			e.file.run("Sync the Application, as you did in the lab.",
				"kubectl patch "+target+` --type=merge -p '{"operation":{"sync":{}}}'`)
		}
	}
}
