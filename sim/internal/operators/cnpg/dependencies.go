package cnpg

import (
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// queriesName is the name of the ConfigMap that the operator copies from its own namespace to each Cluster's.
const queriesName = "cnpg-default-monitoring"

// keepDependencies creates or repairs the objects that the instances need: Secrets, Services, PodDisruptionBudgets,
// permissions and a Lease. It returns the kind and name of each object that it created or repaired.
func keepDependencies(c *loop.Context, db *cluster) (made, repaired []string, err error) {
	made, err = ensureSecrets(c, db)
	if err != nil {
		return nil, nil, err
	}
	budgets, err := neededBudgets(c, db)
	if err != nil {
		return nil, nil, err
	}
	services := []metav1.Object{
		serviceFor(db, "r", labelPodRole, "instance"),
		serviceFor(db, "ro", labelInstanceRole, "replica"),
		serviceFor(db, "rw", labelInstanceRole, "primary"),
	}
	wanted := slices.Concat(services, budgets, accessFor(db))
	if queries := object.Get[corev1.ConfigMap](c, c.Pod().Namespace, queriesName); queries != nil {
		meta := metav1.ObjectMeta{Namespace: db.Namespace, Name: queriesName}
		metav1.SetMetaDataAnnotation(&meta, annotationVersion, operatorVersion)
		wanted = append(wanted, &corev1.ConfigMap{ObjectMeta: meta, Data: queries.Data})
	}
	wanted = append(wanted, &coordinationv1.Lease{ObjectMeta: ownedBy(db, db.Name, nil)})
	for _, obj := range wanted {
		name := kit.KindOf(obj).Kind + " " + obj.GetName()
		stored := c.Stored(obj)
		if stored == nil {
			if err := c.Create(obj); err != nil {
				return nil, nil, err
			}
			recordWrite(c, db, "Creating", obj)
			made = append(made, name)
			continue
		}
		changed, err := repair(c, db, stored, obj)
		if err != nil {
			return nil, nil, err
		}
		if changed {
			recordWrite(c, db, "Updating", obj)
			repaired = append(repaired, name)
		}
	}
	return made, repaired, nil
}

// recordWrite records an Event for those kinds that the real operator records one for.
func recordWrite(c *loop.Context, db *cluster, verb string, obj metav1.Object) {
	switch obj.(type) {
	case *policyv1.PodDisruptionBudget:
		c.Event(db, verb+"PodDisruptionBudget", "%s PodDisruptionBudget %s", verb, obj.GetName())
	case *corev1.ServiceAccount:
		c.Event(db, verb+"ServiceAccount", "%s ServiceAccount", verb)
	case *rbacv1.Role:
		c.Event(db, verb+"Role", "%s Cluster Role", verb)
	}
}

// usersOfQueries returns every Cluster after a change to the monitoring queries, or to a copy of them.
func usersOfQueries(r object.Reader, changed *object.Object) []loop.Key {
	if changed.Name != queriesName {
		return nil
	}
	return loop.KeysOf[cluster](r, "", nil)
}

// ownerOfLostLease returns the Cluster of a Lease that has been deleted. The instances make all other changes to it.
func ownerOfLostLease(r object.Reader, lease *object.Object) []loop.Key {
	if lease.Controller() == nil || r.Get(lease.Resource, lease.Namespace, lease.Name) != nil {
		return nil
	}
	return []loop.Key{loop.KeyOf(lease)}
}

func serviceFor(db *cluster, suffix, label, value string) *corev1.Service {
	port := kit.Port("postgres", postgresPort)
	port.Protocol = corev1.ProtocolTCP
	return kit.Service(ownedBy(db, db.Name+"-"+suffix, nil), labels.Set{labelCluster: db.Name, label: value}, port)
}

// neededBudgets returns the PodDisruptionBudgets that should exist, and deletes the others.
// The budgets say that a drain may never evict the primary, and may evict only one replica at a time.
func neededBudgets(c *loop.Context, db *cluster) (needed []metav1.Object, err error) {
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
		switch {
		case db.Spec.EnablePDB && b.keep > 0:
			needed = append(needed, budget)
		case c.Stored(budget) != nil:
			if err := c.Delete(budget); err != nil {
				return nil, err
			}
			c.Event(db, "DeletingPodDisruptionBudget", "Deleting Pod Disruption Budget %s", b.name)
		}
	}
	return needed, nil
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
