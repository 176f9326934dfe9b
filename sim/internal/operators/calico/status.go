package calico

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// tigeraStatus holds the status of one component. This operator reports in such separate objects.
type tigeraStatus struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions kit.Conditions `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

func (*tigeraStatus) CustomKind() schema.GroupVersionKind { return kind("TigeraStatus") }

// keepAndReport keeps a component's objects, and reports in the component's TigeraStatus whether they are available.
func keepAndReport(
	c *loop.Context, owner metav1.Object, component string, wanted ...metav1.Object,
) (loop.Result, error) {
	if _, err := kit.CreateOrUpdateAll(c, &tigeraStatus{ObjectMeta: kit.Child(owner, component, nil)}); err != nil {
		return loop.Result{}, err
	}
	decision, err := kit.CreateOrUpdateAll(c, wanted...)
	message := "All objects available"
	reason := "AllObjectsAvailable"
	for _, obj := range wanted {
		if !isAvailable(c.Stored(obj)) {
			message = fmt.Sprintf("%s %q is not available", kit.KindOf(obj).Kind, obj.GetNamespace()+"/"+obj.GetName())
			reason = "ResourceNotReady"
		}
	}
	if err != nil {
		message = err.Error()
		reason = "ResourceUpdateError"
	}
	current := object.Get[tigeraStatus](c, "", component)
	if current == nil {
		return loop.Result{}, err
	}
	next := new(*current)
	next.Status.Conditions.Set(c, kit.When("Available", reason == "AllObjectsAvailable", reason, message))
	next.Status.Conditions.Set(c, kit.When("Progressing", reason == "ResourceNotReady", reason, message))
	next.Status.Conditions.Set(c, kit.When("Degraded", err != nil, reason, message))
	return loop.Result{Decision: decision}, cmp.Or(c.Patch(current, next, "status"), err)
}

func isAvailable(o *object.Object) bool {
	switch {
	case o == nil:
		return false
	case o.Kind == "Deployment":
		return kit.RolledOut(object.As[appsv1.Deployment](o))
	case o.Kind == "DaemonSet":
		status := object.As[appsv1.DaemonSet](o).Status
		return status.NumberReady > 0 && status.NumberReady == status.DesiredNumberScheduled
	}
	return true
}
