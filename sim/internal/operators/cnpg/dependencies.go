package cnpg

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// createDependencies creates the objects that the instances need, if they are missing: Secrets, Services,
// PodDisruptionBudgets, permissions and a Lease. It returns the kind and name of each object that it created.
func createDependencies(c *loop.Context, db *cluster) (made []string, err error) {
	made, err = ensureSecrets(c, db)
	if err != nil {
		return nil, err
	}
	wanted := []metav1.Object{
		serviceFor(db, "r", labelPodRole, "instance"),
		serviceFor(db, "ro", labelInstanceRole, "replica"),
		serviceFor(db, "rw", labelInstanceRole, "primary"),
	}
	budgets, err := reconcileBudgets(c, db)
	if err != nil {
		return nil, err
	}
	wanted = append(wanted, budgets...)
	wanted = append(wanted, accessFor(db)...)
	if queries := object.Get[corev1.ConfigMap](c, c.Pod().Namespace, "cnpg-default-monitoring"); queries != nil {
		wanted = append(wanted, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: db.Namespace, Name: queries.Name},
			Data:       queries.Data,
		})
	}
	wanted = append(wanted, &coordinationv1.Lease{ObjectMeta: ownedBy(db, db.Name, nil)})
	for _, obj := range wanted {
		created, err := ensure(c, obj)
		if err != nil {
			return nil, err
		}
		if created {
			recordCreation(c, db, obj)
			made = append(made, object.TypeOf(obj).Kind.Kind+" "+obj.GetName())
		}
	}
	return made, nil
}

// recordCreation records an Event for those kinds that the real operator records one for.
func recordCreation(c *loop.Context, db *cluster, obj metav1.Object) {
	switch obj.(type) {
	case *policyv1.PodDisruptionBudget:
		c.Event(db, "CreatingPodDisruptionBudget", "Creating PodDisruptionBudget %s", obj.GetName())
	case *corev1.ServiceAccount:
		c.Event(db, "CreatingServiceAccount", "Creating ServiceAccount")
	case *rbacv1.Role:
		c.Event(db, "CreatingRole", "Creating Cluster Role")
	}
}

// ensure creates an object unless one of its kind and name exists.
func ensure(c *loop.Context, obj metav1.Object) (created bool, err error) {
	if c.Stored(obj) != nil {
		return false, nil
	}
	err = c.Create(obj)
	return err == nil, err
}

func serviceFor(db *cluster, suffix, label, value string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: ownedBy(db, db.Name+"-"+suffix, nil),
		Spec: corev1.ServiceSpec{
			Selector: labels.Set{labelCluster: db.Name, label: value},
			Ports:    []corev1.ServicePort{{Name: "postgres", Port: postgresPort}},
		},
	}
}

// reconcileBudgets updates or deletes the PodDisruptionBudgets that are out of date, and returns the missing ones.
// The budgets say that a drain may never evict the primary, and may evict only one replica at a time.
func reconcileBudgets(c *loop.Context, db *cluster) (wanted []metav1.Object, err error) {
	for _, b := range []struct {
		name, role string
		keep       int
	}{{db.Name + "-primary", "primary", 1}, {db.Name, "replica", db.Spec.Instances - 2}} {
		budget := &policyv1.PodDisruptionBudget{
			ObjectMeta: ownedBy(db, b.name, nil),
			Spec: policyv1.PodDisruptionBudgetSpec{
				MinAvailable: new(intstr.FromInt(b.keep)),
				Selector: &metav1.LabelSelector{
					MatchLabels: labels.Set{labelCluster: db.Name, labelInstanceRole: b.role},
				},
			},
		}
		needed := db.Spec.EnablePDB && b.keep > 0
		switch current := object.Get[policyv1.PodDisruptionBudget](c, db.Namespace, b.name); {
		case current == nil && needed:
			wanted = append(wanted, budget)
		case current != nil && needed:
			next := current.DeepCopy()
			next.Spec = budget.Spec
			err = c.Patch(current, next)
		case current != nil:
			err = c.Delete(current)
		}
		if err != nil {
			return nil, err
		}
	}
	return wanted, nil
}

// accessFor lets the instances read their Cluster, report which is primary, and hold its Lease.
func accessFor(db *cluster) []metav1.Object {
	rule := func(group, resource string, verbs ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{
			APIGroups:     []string{group},
			Resources:     []string{resource},
			ResourceNames: []string{db.Name},
			Verbs:         verbs,
		}
	}
	return []metav1.Object{
		&corev1.ServiceAccount{ObjectMeta: ownedBy(db, db.Name, nil)},
		&rbacv1.Role{ObjectMeta: ownedBy(db, db.Name, nil), Rules: []rbacv1.PolicyRule{
			rule(clusterKind.Group, "clusters", "get", "list", "watch"),
			rule(clusterKind.Group, "clusters/status", "get", "patch", "update", "watch"),
			rule(coordinationv1.GroupName, "leases", "get", "update"),
		}},
		&rbacv1.RoleBinding{
			ObjectMeta: ownedBy(db, db.Name, nil), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: db.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: db.Namespace, Name: db.Name}},
		},
	}
}
