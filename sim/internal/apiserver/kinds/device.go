package kinds

import (
	"context"
	"strings"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

var deviceClasses = kind[resourcev1.DeviceClass]{
	clusterScoped: true, countsGenerations: true, returnsDeleted: true, validate: validate.DeviceClass,
	columns: []column[resourcev1.DeviceClass]{age[resourcev1.DeviceClass]()},
}

var resourceClaims = kind[resourcev1.ResourceClaim]{
	returnsDeleted: true, validate: validate.ResourceClaim,
	defaults: func(c *resourcev1.ResourceClaim) { defaultDeviceRequests(c.Spec.Devices.Requests) },
	columns:  []column[resourcev1.ResourceClaim]{col("State", claimState), age[resourcev1.ResourceClaim]()},
}

var resourceClaimTemplates = kind[resourcev1.ResourceClaimTemplate]{
	returnsDeleted: true, validate: validate.ResourceClaimTemplate,
	defaults: func(t *resourcev1.ResourceClaimTemplate) { defaultDeviceRequests(t.Spec.Spec.Devices.Requests) },
	columns:  []column[resourcev1.ResourceClaimTemplate]{age[resourcev1.ResourceClaimTemplate]()},
}

func defaultDeviceRequests(requests []resourcev1.DeviceRequest) {
	fill := func(mode *resourcev1.DeviceAllocationMode, count *int64, tolerations []resourcev1.DeviceToleration) {
		orDefault(mode, resourcev1.DeviceAllocationModeExactCount)
		if *mode == resourcev1.DeviceAllocationModeExactCount {
			orDefault(count, 1)
		}
		for i := range tolerations {
			orDefault(&tolerations[i].Operator, resourcev1.DeviceTolerationOpEqual)
		}
	}
	for _, request := range requests {
		if exactly := request.Exactly; exactly != nil {
			fill(&exactly.AllocationMode, &exactly.Count, exactly.Tolerations)
		}
		for i := range request.FirstAvailable {
			choice := &request.FirstAvailable[i]
			fill(&choice.AllocationMode, &choice.Count, choice.Tolerations)
		}
	}
}

func claimState(claim *resourcev1.ResourceClaim) any {
	var states []string
	if claim.DeletionTimestamp != nil {
		states = append(states, "deleted")
	}
	if claim.Status.Allocation != nil {
		states = append(states, "allocated")
		if len(claim.Status.ReservedFor) > 0 {
			states = append(states, "reserved")
		}
	}
	if len(states) == 0 {
		return "pending"
	}
	return strings.Join(states, ",")
}

var resourceSlices = kind[resourcev1.ResourceSlice]{
	clusterScoped: true, countsGenerations: true, returnsDeleted: true, validate: validate.ResourceSlice,
	selectable: func(s *resourcev1.ResourceSlice) fields.Set {
		return fields.Set{"spec.nodeName": ptr.Deref(s.Spec.NodeName, ""), "spec.driver": s.Spec.Driver}
	},
	columns: []column[resourcev1.ResourceSlice]{
		col("Node", func(s *resourcev1.ResourceSlice) any { return ptr.Deref(s.Spec.NodeName, "") }),
		col("Driver", func(s *resourcev1.ResourceSlice) any { return s.Spec.Driver }),
		col("Pool", func(s *resourcev1.ResourceSlice) any { return s.Spec.Pool.Name }),
		age[resourcev1.ResourceSlice](),
	},
}

var deviceTaintRules = kind[resourcev1.DeviceTaintRule]{
	clusterScoped: true, countsGenerations: true, validate: validate.DeviceTaintRule,
	prepare: func(ctx context.Context, rule, _ *resourcev1.DeviceTaintRule) {
		orDefault(&rule.Spec.Taint.TimeAdded, new(now(ctx)))
	},
	columns: []column[resourcev1.DeviceTaintRule]{
		col("Key", func(rule *resourcev1.DeviceTaintRule) any { return rule.Spec.Taint.Key }),
		col("Value", func(rule *resourcev1.DeviceTaintRule) any { return rule.Spec.Taint.Value }),
		col("Effect", func(rule *resourcev1.DeviceTaintRule) any { return string(rule.Spec.Taint.Effect) }),
		{name: "TimeAdded", cell: func(rule *resourcev1.DeviceTaintRule, now time.Time) any {
			return registry.Age(rule.Spec.Taint.TimeAdded.Time, now)
		}},
		age[resourcev1.DeviceTaintRule](),
	},
}
