package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const (
	finalizer         = "resources-finalizer.argocd.argoproj.io"
	annotationRefresh = "argocd.argoproj.io/refresh"
	synced            = "Synced"
	outOfSync         = "OutOfSync"
	// A condition of one of these types makes every sync fail.
	invalidSpec     = "InvalidSpecError"
	comparisonError = "ComparisonError"
)

// pass holds the state of one reconcile of an Application. Its steps change app, which is written at the end.
type pass struct {
	c       *loop.Context
	app     *application
	project *project
	// target is the desired state: the objects that Git holds at revision.
	target   []*unstructured.Unstructured
	revision string
	// extra holds the objects that the Application deployed earlier and that are no longer in Git.
	extra []*object.Object
}

// reconcile compares the cluster with Git, runs or requests a sync, and writes the result into the Application.
func reconcile(c *loop.Context, app *application) (loop.Result, error) {
	p := &pass{c: c, app: new(*app)}
	if app.DeletionTimestamp != nil {
		return p.finalize()
	}
	// The refresh annotation only asks for a reconcile, so it has done its job.
	p.app.Annotations = maps.Clone(app.Annotations)
	delete(p.app.Annotations, annotationRefresh)

	result := p.compareAndSync()

	// An Application has no status subresource, so its status is written like any other field.
	if err := c.Patch(app, p.app); err != nil {
		return result, err
	}
	before, after := &app.Status, &p.app.Status
	if before.Sync.Status != after.Sync.Status {
		c.Event(app, "ResourceUpdated", "Updated sync status: %s -> %s", before.Sync.Status, after.Sync.Status)
	}
	if before.Health.Status != after.Health.Status {
		c.Event(app, "ResourceUpdated", "Updated health status: %s -> %s", before.Health.Status, after.Health.Status)
	}
	return result, nil
}

func (p *pass) compareAndSync() loop.Result {
	status := &p.app.Status
	status.Conditions = nil
	loaded := p.load()
	if loaded {
		p.compare()
	} else {
		// Without the desired state there is nothing to compare the cluster with.
		status.Sync.Status = "Unknown"
		status.Sync.Revision = ""
	}
	switch {
	case p.app.Operation != nil:
		// A user or an earlier reconcile has asked for a sync.
		return p.sync()
	case !loaded:
		return kit.Wait("what Git has", "an error")
	}
	return p.autoSync()
}

// load checks the spec against its AppProject, and reads the desired state from Git.
// If it fails, it adds the conditions that say why, and returns false.
func (p *pass) load() bool {
	app := p.app
	app.Status.Health.Status = "Unknown"
	p.project = object.Get[project](p.c, app.Namespace, app.Spec.Project)
	switch {
	case p.project == nil:
		p.addCondition(invalidSpec, "Application referencing project %s which does not exist", app.Spec.Project)
	case len(app.Spec.Sources) > 0:
		p.addCondition(comparisonError, "%v", notSimulated("The lab does not read spec.sources. Use spec.source."))
	default:
		for _, problem := range p.project.check(app) {
			p.addCondition(invalidSpec, "%s", problem)
		}
	}
	if len(app.Status.Conditions) > 0 {
		return false
	}

	err := p.readGit()
	if _, ours := errors.AsType[notSimulated](err); ours {
		p.addCondition(comparisonError, "%v", err)
	} else if err != nil {
		app.Status.Health.Status = "Healthy" // Argo CD knows of no object that is unhealthy.
		p.addCondition(comparisonError,
			"Failed to load target state: failed to generate manifest for source 1 of 1: %v", err)
	}
	return err == nil
}

// readGit sets the pass's revision and target.
func (p *pass) readGit() error {
	from := p.app.Spec.Source
	if asked := p.app.Operation; asked != nil && !asked.InitiatedBy.Automated {
		// A user may sync to any revision.
		from.TargetRevision = cmp.Or(asked.Sync.Revision, from.TargetRevision)
	}
	found, err := checkOut(p.c, from)
	if err != nil {
		return err
	}
	if p.target, err = found.render(p.app.Name, from); err != nil {
		return err
	}
	p.revision = found.id()
	p.app.Status.SourceType = found.tool
	for _, obj := range p.target {
		obj.SetNamespace(cmp.Or(obj.GetNamespace(), p.app.Spec.Destination.Namespace))
		if obj.GetNamespace() == "" {
			p.addCondition(invalidSpec, "Namespace for %s %s is missing.", obj.GetName(), obj.GroupVersionKind())
		}
		id := trackingID(p.app.Name, obj.GroupVersionKind().Group, obj.GetKind(), obj.GetNamespace(), obj.GetName())
		addTo(obj, map[string]string{annotationTracking: id}, "metadata", "annotations")
	}
	return nil
}

// compare fills in the status. The sync status says whether the objects match Git.
// The health status says whether they work.
func (p *pass) compare() {
	status, live := &p.app.Status, p.deployed()
	status.Sync.Status = synced
	status.Sync.Revision = p.revision
	status.Resources = nil
	add := func(r resource, matches bool) {
		r.Status = synced
		if !matches {
			r.Status = outOfSync
			status.Sync.Status = outOfSync
		}
		if !p.project.permitsKind(schema.GroupKind{Group: r.Group, Kind: r.Kind}, true) {
			r.Status = "Unknown"
		}
		status.Resources = append(status.Resources, r)
	}
	worst, present := 0, 0
	for _, obj := range p.target {
		stored := p.c.Stored(obj)
		kind := obj.GroupVersionKind()
		entry := resource{
			Group:     kind.Group,
			Version:   kind.Version,
			Kind:      kind.Kind,
			Namespace: obj.GetNamespace(),
			Name:      obj.GetName(),
		}
		add(entry, stored != nil && !differs(stored, obj))
		if stored != nil {
			worst = max(worst, slices.Index(healthOrder, healthOf(stored)))
			present++
			live = slices.DeleteFunc(live, func(o *object.Object) bool { return o == stored })
			p.warnIfShared(stored)
		}
	}
	// The objects that are left were deployed earlier, and are no longer in Git.
	for _, o := range live {
		entry := resource{
			Group:           o.Resource.Group,
			Version:         "v1",
			Kind:            o.Kind,
			Namespace:       o.Namespace,
			Name:            o.Name,
			RequiresPruning: true,
		}
		add(entry, false)
	}
	p.extra = live
	status.Health.Status = healthOrder[worst]
	if present == 0 && len(p.target) > 0 {
		status.Health.Status = "Missing"
	}
}

// warnIfShared adds a warning if another Application deployed the object. The warning does not stop a sync,
// which takes the object over. After that, the other Application gets the warning.
func (p *pass) warnIfShared(o *object.Object) {
	if other := trackerOf(o); other != "" && other != p.app.Name {
		p.addCondition("SharedResourceWarning", "%s/%s is part of applications %s/%s and %s",
			o.Kind, o.Name, p.app.Namespace, p.app.Name, other)
	}
}

func (p *pass) addCondition(conditionType, format string, args ...any) {
	p.app.Status.Conditions = append(p.app.Status.Conditions, condition{conditionType, fmt.Sprintf(format, args...)})
}

// deployed returns the objects that the status lists, if they still exist and belong to this Application.
func (p *pass) deployed() (found []*object.Object) {
	for _, r := range p.app.Status.Resources {
		if served := p.c.Served(schema.GroupKind{Group: r.Group, Kind: r.Kind}); served != nil {
			if o := p.c.Get(served.GroupResource(), r.Namespace, r.Name); o != nil && trackerOf(o) == p.app.Name {
				found = append(found, o)
			}
		}
	}
	return found
}

// deletionPolicies says how each of Argo CD's finalizers deletes the deployed objects.
var deletionPolicies = map[string]metav1.DeletionPropagation{
	finalizer:                 metav1.DeletePropagationForeground,
	finalizer + "/background": metav1.DeletePropagationBackground,
}

// finalize deletes the objects that the Application deployed, one in each reconcile, and then removes the finalizer.
// If the Application has none of Argo CD's finalizers, the objects stay.
func (p *pass) finalize() (loop.Result, error) {
	for _, name := range p.app.Finalizers {
		policy, ours := deletionPolicies[name]
		if !ours {
			continue
		}
		live := p.deployed()
		if i := slices.IndexFunc(live, func(o *object.Object) bool { return !o.Deleting }); i >= 0 {
			next := live[i]
			err := p.c.DeleteStored(next, policy)
			return kit.Act("nothing", next.Name, "delete", "delete "+next.Name, "deleted "+next.Kind+" "+next.Name, err)
		}
		if len(live) == 0 {
			_, err := kit.SetFinalizer(p.c, p.app, name, false)
			return loop.Result{}, err
		}
	}
	return kit.Wait("nothing", "objects leaving"), nil
}
