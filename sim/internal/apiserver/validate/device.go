package validate

import (
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// DeviceClass follows validateDeviceClassSpec.
func DeviceClass(f Field, class, _ *resourcev1.DeviceClass) {
	deviceSelectors(f.child("spec", "selectors"), class.Spec.Selectors)
	for i, config := range class.Spec.Config {
		deviceConfig(f.child("spec", "config").index(i), config.DeviceConfiguration)
	}
}

// deviceSelectors does not compile the CEL expressions.
func deviceSelectors(f Field, selectors []resourcev1.DeviceSelector) {
	for i, selector := range selectors {
		if at := f.index(i).child("cel"); at.need(selector.CEL != nil) {
			at.child("expression").atMost(resourcev1.CELSelectorExpressionMaxLength, len(selector.CEL.Expression))
		}
	}
}

func deviceConfig(f Field, config resourcev1.DeviceConfiguration) {
	if at := f.child("opaque"); at.need(config.Opaque != nil) {
		driverName(at.child("driver"), config.Opaque.Driver)
		at.child("parameters").need(len(config.Opaque.Parameters.Raw) > 0)
	}
}

// ResourceClaim follows ValidateResourceClaim and its update.
func ResourceClaim(f Field, claim, old *resourcev1.ResourceClaim) {
	if old != nil {
		f.child("spec").declaredImmutable(claim.Spec, old.Spec)
		return
	}
	deviceClaim(f.child("spec", "devices"), claim.Spec.Devices)
}

// ResourceClaimTemplate follows ValidateResourceClaimTemplate and its update.
func ResourceClaimTemplate(f Field, t, old *resourcev1.ResourceClaimTemplate) {
	if old != nil {
		f.child("spec").immutable(t.Spec, old.Spec)
		return
	}
	f.child("spec", "metadata", "labels").labels(t.Spec.Labels)
	deviceClaim(f.child("spec", "spec", "devices"), t.Spec.Spec.Devices)
}

func deviceClaim(f Field, claim resourcev1.DeviceClaim) {
	names := sets.New[string]()
	for i, request := range claim.Requests {
		deviceRequest(f.child("requests").index(i), request)
		unique(f.child("requests").index(i), names, request.Name)
		for _, choice := range request.FirstAvailable {
			names.Insert(request.Name + "/" + choice.Name)
		}
	}
	refersToRequests := func(f Field, references []string) {
		for i, name := range references {
			f.child("requests").index(i).invalidIf(!names.Has(name), name, "must be the name of a request in the "+
				"claim or the name of a request and a subrequest separated by '/'")
		}
	}
	for i, constraint := range claim.Constraints {
		at := f.child("constraints").index(i)
		refersToRequests(at, constraint.Requests)
		at.need(len(setFields(constraint)) > 0,
			`exactly one of "matchAttribute" or "distinctAttribute" is required, but multiple fields are set`)
	}
	for i, config := range claim.Config {
		refersToRequests(f.child("config").index(i), config.Requests)
		deviceConfig(f.child("config").index(i), config.DeviceConfiguration)
	}
}

func deviceRequest(f Field, request resourcev1.DeviceRequest) {
	const onlyOne = "exactly one of `exactly` or `firstAvailable` is required"
	f.child("name").is(dnsLabel, request.Name)
	switch exactly, choices := request.Exactly, request.FirstAvailable; {
	case exactly != nil && len(choices) > 0:
		f.invalid(nil, onlyOne+", but multiple fields are set")
	case exactly != nil:
		devices(f.child("exactly"), resourcev1.DeviceSubRequest{
			DeviceClassName: exactly.DeviceClassName,
			Selectors:       exactly.Selectors,
			AllocationMode:  exactly.AllocationMode,
			Count:           exactly.Count,
		})
	case f.need(len(choices) > 0, onlyOne):
		names := sets.New[string]()
		for i, choice := range choices {
			at := f.child("firstAvailable").index(i)
			at.child("name").is(dnsLabel, choice.Name)
			devices(at, choice)
			unique(at, names, choice.Name)
		}
	}
}

// devices checks which devices a request asks for, and how many.
func devices(f Field, asked resourcev1.DeviceSubRequest) {
	f.child("deviceClassName").required(dnsSubdomain, asked.DeviceClassName)
	deviceSelectors(f.child("selectors"), asked.Selectors)
	switch count := f.child("count"); {
	case !oneOf(f.child("allocationMode"), asked.AllocationMode, "All", "ExactCount"):
	case asked.AllocationMode == resourcev1.DeviceAllocationModeAll:
		count.invalidIf(asked.Count != 0, asked.Count, "must not be specified when allocationMode is 'All'")
	default:
		count.invalidIf(asked.Count <= 0, asked.Count, "must be greater than zero")
	}
}

// ResourceSlice follows validateResourceSliceSpec.
func ResourceSlice(f Field, slice, old *resourcev1.ResourceSlice) {
	at, spec := f.child("spec"), &slice.Spec
	driverName(at.child("driver"), spec.Driver)
	if name := at.child("pool", "name"); name.need(spec.Pool.Name != "") {
		for part := range strings.SplitSeq(spec.Pool.Name, "/") {
			name.is(dnsSubdomain, part)
		}
	}
	count := spec.Pool.ResourceSliceCount
	at.child("pool", "resourceSliceCount").invalidIf(count <= 0, count, "must be greater than zero")
	if old != nil {
		at.child("pool", "name").immutable(spec.Pool.Name, old.Spec.Pool.Name)
		at.child("driver").immutable(spec.Driver, old.Spec.Driver)
		at.child("nodeName").immutable(spec.NodeName, old.Spec.NodeName)
	}
	at.child("nodeName").optional(dnsSubdomain, ptr.Deref(spec.NodeName, ""))
	const onlyOne = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"
	chosen := setFields(resourcev1.ResourceSliceSpec{
		NodeName:               spec.NodeName,
		NodeSelector:           spec.NodeSelector,
		AllNodes:               spec.AllNodes,
		PerDeviceNodeSelection: spec.PerDeviceNodeSelection,
	})
	at.need(len(chosen) > 0, onlyOne)
	at.invalidIf(len(chosen) > 1, "{`"+strings.Join(chosen, "`, `")+"`}", onlyOne+", but multiple fields are set")
	names := sets.New[string]()
	for i, device := range spec.Devices {
		at.child("devices").index(i).child("name").is(dnsLabel, device.Name)
		unique(at.child("devices").index(i), names, device.Name)
	}
}

// DeviceTaintRule follows validateDeviceTaintRuleSpec.
func DeviceTaintRule(f Field, rule, _ *resourcev1.DeviceTaintRule) {
	at, taint := f.child("spec", "taint"), rule.Spec.Taint
	at.child("key").is(qualifiedName, taint.Key)
	at.child("value").is(labelValue, taint.Value)
	if at.child("effect").need(taint.Effect != "") {
		oneOf(at.child("effect"), taint.Effect, "NoExecute", "NoSchedule", "None")
	}
}
