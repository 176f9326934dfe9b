package builtin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
)

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

var autoscalers = object.ResourceOf[autoscaler]()

// autoscalerPeriod is kube-controller-manager's default --horizontal-pod-autoscaler-sync-period.
const autoscalerPeriod = 15 * time.Second

func autoscalerController() *loop.Controller {
	return &loop.Controller{
		Name:      "horizontal-pod-autoscaler",
		Reconcile: reconcileAutoscaler,
		For:       autoscalers,
		Watches:   []loop.Watch{{Keys: affectedAutoscalers}},
	}
}

// scaleTarget names the object that an autoscaler scales. Its kind is in lower case, which upstream accepts too.
type scaleTarget struct{ group, kind, name string }

func scaleTargetOf(stored *object.Object) scaleTarget {
	return object.Derive(stored, func(stored *object.Object) scaleTarget {
		ref := object.As[autoscaler](stored).Spec.ScaleTargetRef
		return scaleTarget{schema.FromAPIVersionAndKind(ref.APIVersion, "").Group, strings.ToLower(ref.Kind), ref.Name}
	})
}

// affectedAutoscalers returns the keys of the autoscalers that would see a change when they next look.
func affectedAutoscalers(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
	changesAPIs := changed.Resource == custom.Definitions || changed.Resource == apiServices
	if changed.Namespace == "" && !changesAPIs {
		return nil
	}
	candidates := cluster.List(autoscalers, changed.Namespace)
	if len(candidates) == 0 {
		return nil
	}
	target := scaleTarget{changed.Resource.Group, strings.ToLower(changed.Kind), changed.Name}
	if changed.Resource == autoscalers {
		target = scaleTargetOf(changed) // Two autoscalers with the same target disable each other.
	}
	for _, candidate := range candidates {
		if changesAPIs || scaleTargetOf(candidate) == target {
			keys = append(keys, loop.KeyOf(candidate))
		}
	}
	return keys
}

// reconcileAutoscaler keeps an autoscaler's target between the minimum and the maximum. No pod in the lab serves
// metrics, so within those limits it only reports that it has none. It follows upstream's function of the same name.
func reconcileAutoscaler(c *loop.Context, key loop.Key) (loop.Result, error) {
	current := object.Get[autoscaler](c, key.Namespace, key.Name)
	if current == nil {
		return done, nil
	}
	if wait := untilNextLook(current, c.Now()); wait > 0 {
		return loop.Result{RequeueAfter: wait}, nil
	}
	pass := autoscaling{c, current.DeepCopy()}
	err := pass.run()
	if err := c.UpdateStatus(current, pass.hpa); err != nil {
		return done, err
	}
	return done, err
}

// untilNextLook returns how long it is until upstream would look at an autoscaler. It does so when the spec changes,
// and once in every period. Here a look happens only after something has changed, so that a cluster can be idle.
func untilNextLook(hpa *autoscaler, now time.Time) time.Duration {
	observed := hpa.Status.ObservedGeneration
	if len(hpa.Status.Conditions) == 0 || observed != nil && *observed != hpa.Generation {
		return 0
	}
	intoPeriod := now.Sub(hpa.CreationTimestamp.Time) % autoscalerPeriod
	justScaled := hpa.Status.LastScaleTime != nil && now.Sub(hpa.Status.LastScaleTime.Time) < time.Second
	if intoPeriod < time.Second && !justScaled {
		return 0
	}
	return autoscalerPeriod - intoPeriod
}

// autoscaling is one look at an autoscaler. Its methods change the status of hpa, which is a copy.
type autoscaling struct {
	*loop.Context
	hpa *autoscaler
}

// run returns an error only if it could not write the target's scale, because no later change would say when it can.
func (a autoscaling) run() error {
	client, scale, err := a.getScale()
	if err != nil {
		a.warn("FailedGetScale", err.Error())
		a.set(autoscalingv2.AbleToScale, false, "FailedGetScale",
			"the HPA controller was unable to get the target's current scale: "+err.Error())
		return nil
	}
	a.set(autoscalingv2.AbleToScale, true, "SucceededGetScale",
		"the HPA controller was able to get the target's current scale")

	spec, status := a.hpa.Spec, &a.hpa.Status
	status.ObservedGeneration = &a.hpa.Generation
	status.CurrentReplicas = scale.Spec.Replicas
	status.CurrentMetrics = nil
	switch replicas := scale.Spec.Replicas; {
	case replicas == 0:
		status.DesiredReplicas = 0
		a.set(autoscalingv2.ScalingActive, false, "ScalingDisabled",
			"scaling is disabled since the replica count of the target is zero")
	case replicas > spec.MaxReplicas:
		return a.rescale(client, scale, spec.MaxReplicas, "Current number of replicas above Spec.MaxReplicas")
	case replicas < *spec.MinReplicas:
		return a.rescale(client, scale, *spec.MinReplicas, "Current number of replicas below Spec.MinReplicas")
	default:
		a.warn("FailedComputeMetricsReplicas", a.reportMetrics(scale.Status.Selector))
	}
	return nil
}

// getScale reads the target's scale subresource, in the version that discovery prefers.
func (a autoscaling) getScale() (loop.Dynamic, *autoscalingv1.Scale, error) {
	ref := a.hpa.Spec.ScaleTargetRef
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
	served := filter(apiserver.Resources(a), func(r *registry.Resource) bool {
		return r.Group == kind.Group && (r.Kind == kind.Kind || strings.ToLower(r.Kind) == kind.Kind)
	})
	if len(served) == 0 {
		return loop.Dynamic{}, nil, &meta.NoKindMatchError{GroupKind: kind}
	}
	preferred := slices.MaxFunc(served, func(a, b *registry.Resource) int {
		return version.CompareKubeAwareVersionStrings(a.Version, b.Version)
	})
	client := loop.Dynamic{Context: a.Context, Resource: preferred.GroupVersionResource, Namespace: a.hpa.Namespace}
	scale, err := client.Scale(ref.Name)
	return client, scale, err
}

func (a autoscaling) rescale(client loop.Dynamic, scale *autoscalingv1.Scale, replicas int32, why string) error {
	scale.Spec.Replicas = replicas
	change := fmt.Sprintf("New size: %d; reason: %s", replicas, why)
	if err := client.UpdateScale(scale); err != nil {
		a.warn("FailedRescale", change+"; error: "+err.Error())
		a.set(autoscalingv2.AbleToScale, false, "FailedUpdateScale",
			"the HPA controller was unable to update the target scale: "+err.Error())
		return err
	}
	a.Event(a.hpa, "SuccessfulRescale", "%s", change)
	a.set(autoscalingv2.AbleToScale, true, "SucceededRescale",
		fmt.Sprintf("the HPA controller was able to update the target scale to %d", replicas))
	a.set(autoscalingv2.ScaledToZero, false, "NotScaledToZero", "the HPA controller did not scale the workload to zero")
	a.hpa.Status.DesiredReplicas = replicas
	a.hpa.Status.LastScaleTime = new(a.Timestamp())
	return nil
}

// warn records a warning once. Upstream repeats it in every period.
func (a autoscaling) warn(reason, message string) {
	if !a.Recorded(a.hpa, reason, message) {
		a.Warn(a.hpa, reason, "%s", message)
	}
}

func (a autoscaling) set(kind autoscalingv2.HorizontalPodAutoscalerConditionType, holds bool, reason, message string) {
	conditions := &a.hpa.Status.Conditions
	i := slices.IndexFunc(*conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
		return c.Type == kind
	})
	if i < 0 {
		i = len(*conditions)
		*conditions = append(*conditions, autoscalingv2.HorizontalPodAutoscalerCondition{Type: kind})
	}
	condition := &(*conditions)[i]
	if condition.Status != conditionStatus(holds) {
		condition.Status = conditionStatus(holds)
		condition.LastTransitionTime = a.Timestamp()
	}
	condition.Reason, condition.Message = reason, message
}
