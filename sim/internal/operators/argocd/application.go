package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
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
	synced, outOfSync = "Synced", "OutOfSync"
)

// pass is one look at one Application. Its steps change app, which is written at the end.
type pass struct {
	c   *loop.Context
	app *application
	// target is what Git holds at revision, and extra what the Application once deployed and Git no longer has.
	target   []*unstructured.Unstructured
	revision string
	extra    []*object.Object
}

func reconcile(c *loop.Context, app *application) (loop.Result, error) {
	p := &pass{c: c, app: new(*app)}
	if app.DeletionTimestamp != nil {
		return p.finalize()
	}
	p.app.Annotations = maps.Clone(app.Annotations)
	delete(p.app.Annotations, annotationRefresh)

	status, result := &p.app.Status, kit.Wait("what Git has", "an error")
	status.Conditions = nil
	if problem := p.load(); problem != nil {
		status.Sync.Status, status.Sync.Revision, status.Conditions = "Unknown", "", []condition{*problem}
		status.Health.Status = map[bool]string{true: "Unknown", false: "Healthy"}[problem.Type == "InvalidSpecError"]
	} else if p.compare(); app.Operation != nil {
		result = p.sync()
	} else {
		result = p.decide()
	}
	// An Application has no status subresource, so its status is written like any other field.
	if err := c.Patch(app, p.app); err != nil {
		return result, err
	}
	if before := app.Status.Sync.Status; before != status.Sync.Status {
		c.Event(app, "ResourceUpdated", "Updated sync status: %s -> %s", before, status.Sync.Status)
	}
	if before := app.Status.Health.Status; before != status.Health.Status {
		c.Event(app, "ResourceUpdated", "Updated health status: %s -> %s", before, status.Health.Status)
	}
	return result, nil
}

// load checks the spec against its project, and fetches the target.
func (p *pass) load() *condition {
	spec := p.app.Spec
	invalid := func(format string, args ...any) *condition {
		return &condition{"InvalidSpecError", fmt.Sprintf(format, args...)}
	}
	matches := func(pattern, value string) bool {
		matched, _ := path.Match(pattern, value)
		return pattern == "*" || matched
	}
	switch allowed, to := object.Get[project](p.c, p.app.Namespace, spec.Project), spec.Destination; {
	case allowed == nil:
		return invalid("Application referencing project %s which does not exist", spec.Project)
	case spec.Source.RepoURL == "":
		return invalid("spec.source.repoURL is required: several sources are not simulated")
	case to.Server != "https://kubernetes.default.svc" && to.Name != "in-cluster":
		return invalid("error getting cluster by server %q: cluster %[1]q not found", cmp.Or(to.Server, to.Name))
	case !slices.ContainsFunc(allowed.Spec.SourceRepos, func(pattern string) bool { return matches(pattern, spec.Source.RepoURL) }):
		return invalid("application repo %s is not permitted in project '%s'", spec.Source.RepoURL, spec.Project)
	case !slices.ContainsFunc(allowed.Spec.Destinations, func(d destination) bool { return matches(d.Namespace, to.Namespace) }):
		return invalid("application destination server '%s' and namespace '%s' do not match any of the allowed destinations in project '%s'", to.Server, to.Namespace, spec.Project)
	}
	var err error
	if p.target, p.revision, err = checkOut(p.c, spec.Source); err != nil {
		return &condition{"ComparisonError", "Failed to load target state: failed to generate manifest for source 1 of 1: " + err.Error()}
	}
	for _, obj := range p.target {
		obj.SetNamespace(cmp.Or(spec.Destination.Namespace, p.app.Namespace))
		obj.SetAnnotations(map[string]string{annotationTracking: trackingID(p.app.Name, obj.GroupVersionKind().Group, obj.GetKind(), obj.GetNamespace(), obj.GetName())})
	}
	return nil
}

// healthOrder goes from best to worst. An Application has the health of its worst object.
var healthOrder = []string{"Healthy", "Progressing", "Degraded"}

// compare fills in the status. Sync says whether the objects match Git, and health whether they work.
func (p *pass) compare() {
	status, live := &p.app.Status, p.deployed()
	status.Sync.Status, status.Sync.Revision, status.Resources = synced, p.revision, nil
	add := func(r resource, matches bool) {
		if r.Status = synced; !matches {
			r.Status, status.Sync.Status = outOfSync, outOfSync
		}
		status.Resources = append(status.Resources, r)
	}
	worst, present := 0, 0
	for _, obj := range p.target {
		stored, kind := p.c.Stored(obj), obj.GroupVersionKind()
		add(resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}, stored != nil && !kit.Drifted(stored, obj))
		if stored != nil {
			worst, present = max(worst, slices.Index(healthOrder, healthOf(stored))), present+1
			live = slices.DeleteFunc(live, func(o *object.Object) bool { return o == stored })
			p.warnIfShared(stored)
		}
	}
	for _, o := range live {
		add(resource{Group: o.Resource.Group, Version: "v1", Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, RequiresPruning: true}, false)
	}
	if p.extra, status.Health.Status = live, healthOrder[worst]; present == 0 && len(p.target) > 0 {
		status.Health.Status = "Missing"
	}
}

// warnIfShared only warns. A sync still takes the object over, and then the other Application has the warning.
func (p *pass) warnIfShared(o *object.Object) {
	if other := trackerOf(o); other != "" && other != p.app.Name {
		p.note("SharedResourceWarning", "%s/%s is part of applications %s/%s and %s", o.Kind, o.Name, p.app.Namespace, p.app.Name, other)
	}
}

func (p *pass) note(kind, format string, args ...any) {
	p.app.Status.Conditions = append(p.app.Status.Conditions, condition{kind, fmt.Sprintf(format, args...)})
}

// deployed returns the objects in the status that still exist and are the Application's.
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

func healthOf(o *object.Object) string {
	if o.Kind != "Deployment" {
		return "Healthy"
	}
	d := object.As[appsv1.Deployment](o)
	if slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Reason == "ProgressDeadlineExceeded" }) {
		return "Degraded"
	}
	return map[bool]string{true: "Healthy", false: "Progressing"}[kit.RolledOut(d)]
}

// finalize deletes what the Application deployed, but only if it has the finalizer that asks for that.
func (p *pass) finalize() (loop.Result, error) {
	for _, name := range p.app.Finalizers {
		policy, ours := map[string]metav1.DeletionPropagation{finalizer: metav1.DeletePropagationForeground, finalizer + "/background": metav1.DeletePropagationBackground}[name]
		if !ours {
			continue
		}
		live := p.deployed()
		if i := slices.IndexFunc(live, func(o *object.Object) bool { return !o.Deleting }); i >= 0 {
			return kit.Act("nothing", live[i].Name, "delete", "delete "+live[i].Name, "deleted "+live[i].Kind+" "+live[i].Name, p.c.DeleteStored(live[i], policy))
		}
		if len(live) == 0 {
			_, err := kit.SetFinalizer(p.c, p.app, name, false)
			return loop.Result{}, err
		}
	}
	return kit.Wait("nothing", "objects leaving"), nil
}
