package olm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// retryPlanFor is how long a plan's errors are retried before it fails.
const retryPlanFor = time.Minute

// reconcilePlan creates a bundle's objects once. It does not watch them, so a CRD or a role that is deleted later
// is not created again.
func (h hub) reconcilePlan(c *loop.Context, p *plan) (loop.Result, error) {
	if p.Status.Phase == "Complete" || p.Status.Phase == failed || len(p.Spec.Versions) == 0 {
		return kit.NothingToDo("its objects", cmp.Or(p.Status.Phase, "none")), nil
	}
	b, known := h.find(p.Spec.Versions[0])
	if !known {
		return kit.Wait("a bundle", "none"), nil
	}
	next := new(*p)
	if !p.Spec.Approved || p.Status.Phase != installing {
		// The status lists the steps first, so that a user can read them before approving the plan.
		next.Status.Phase = "RequiresApproval"
		if p.Spec.Approved {
			next.Status.Phase = installing
			next.Status.StartTime = c.Timestamp()
		}
		version := &csv{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: b.name()}}
		objects, err := b.objects(c, version)
		next.Status.Steps = nil
		for _, obj := range objects {
			next.Status.Steps = append(next.Status.Steps, stepFor(b, obj, "Unknown"))
		}
		see := "none"
		if p.Spec.Approved {
			see = "approval"
		}
		return kit.Wait("approval", see), cmp.Or(err, c.Patch(p, next, "status"))
	}

	steps, err := b.install(c, p.Namespace)
	switch {
	case err == nil:
		next.Status.Phase = "Complete"
		next.Status.Steps = steps
		count := words.Count(len(steps), "object")
		return kit.Act(count, "a plan", "install", "create "+count, "installed "+b.name(), c.Patch(p, next, "status"))
	case c.Now().Sub(p.Status.StartTime.Time) < retryPlanFor:
		// The error may be temporary. Returning it causes a retry.
		return loop.Result{}, err
	}
	next.Status.Phase = failed
	next.Status.Message = err.Error()
	return loop.Result{}, c.Patch(p, next, "status")
}

func (b bundle) install(c *loop.Context, namespace string) (steps []step, err error) {
	version := &csv{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: b.name()}}
	objects, err := b.objects(c, version)
	for i := 0; i < len(objects) && err == nil; i++ {
		status := "Present"
		if c.Stored(objects[i]) == nil {
			status = "Created"
		}
		steps = append(steps, stepFor(b, objects[i], status))
		_, err = kit.CreateOrUpdateAll(c, objects[i])
		if i == 0 && err == nil {
			// The other objects name the ClusterServiceVersion as their owner, and its UID is known only now.
			objects, err = b.objects(c, object.Get[csv](c, namespace, b.name()))
		}
	}
	return steps, err
}

// objects returns what the bundle creates in owner's namespace, with the ClusterServiceVersion first.
func (b bundle) objects(c *loop.Context, owner *csv) ([]metav1.Object, error) {
	found, err := b.unpack()
	if err != nil {
		return nil, err
	}
	part := labels.Set{labelPart + b.Name + "." + owner.Namespace: ""}
	objects := []metav1.Object{
		&csv{
			ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: owner.Name, Labels: part},
			Spec:       found.spec,
		},
	}
	for _, shared := range found.others {
		other := shared.DeepCopy()
		other.SetLabels(labels.Merge(other.GetLabels(), part))
		if c.Served(other.GroupVersionKind().GroupKind()).Namespaced {
			other.SetNamespace(owner.Namespace)
			other.SetOwnerReferences(owner.local("").OwnerReferences)
		}
		objects = append(objects, other)
	}
	grants := found.spec.Install.Spec
	for _, grant := range slices.Concat(grants.Permissions, grants.ClusterPermissions) {
		objects = append(objects, &corev1.ServiceAccount{ObjectMeta: owner.local(grant.Account)})
	}
	for _, grant := range grants.Permissions {
		meta := owner.local(owner.Name + "-" + grant.Account)
		objects = append(objects, &rbacv1.Role{ObjectMeta: meta, Rules: grant.Rules},
			kit.Binding(meta, "Role", meta.Name, grant.Account))
	}
	for _, grant := range grants.ClusterPermissions {
		meta := owner.global(fmt.Sprintf("%s-%s-%s", owner.Name, owner.Namespace, grant.Account))
		objects = append(objects, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: grant.Rules},
			kit.ClusterBinding(meta, owner.Namespace, grant.Account))
	}
	return objects, nil
}

// global returns the metadata of a cluster-scoped object. A namespaced object cannot own such an object,
// so labels record the owner, and cleanUp does the garbage collector's work.
func (v *csv) global(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: labels.Set{labelOwner: v.Name, labelOwnerNamespace: v.Namespace}}
}

// local returns the metadata of an object in the ClusterServiceVersion's namespace, with an owner reference.
func (v *csv) local(name string) metav1.ObjectMeta {
	meta := v.global(name)
	meta.Namespace = v.Namespace
	meta.OwnerReferences = []metav1.OwnerReference{kit.SharedBy(v)}
	return meta
}

func stepFor(b bundle, obj metav1.Object, status string) step {
	s := step{Resolving: b.name(), Status: status}
	kind := kit.KindOf(obj)
	s.Resource.Group = kind.Group
	s.Resource.Version = kind.Version
	s.Resource.Kind = kind.Kind
	s.Resource.Name = obj.GetName()
	return s
}
