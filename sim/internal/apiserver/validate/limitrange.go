package validate

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
)

// maxLimitRangeResources is the lab's own limit. Each container of a new pod can get a default for each resource.
const maxLimitRangeResources = 20

var limitTypes = []corev1.LimitType{
	corev1.LimitTypePod, corev1.LimitTypeContainer, corev1.LimitTypePersistentVolumeClaim,
}

// LimitRange follows ValidateLimitRange.
func LimitRange(f Field, r, _ *corev1.LimitRange) {
	types := sets.New[corev1.LimitType]()
	for i, item := range r.Spec.Limits {
		at := f.child("spec", "limits").index(i)
		if at.passes(func() { at.child("type").is(qualifiedName, string(item.Type)) }) {
			known := strings.Contains(string(item.Type), "/") || slices.Contains(limitTypes, item.Type)
			at.child("type").invalidIf(!known, item.Type, "must be a standard limit type or fully qualified")
		}
		unique(at.child("type"), types, item.Type)
		limitRangeItem(at, item)
	}
}

func limitRangeItem(f Field, item corev1.LimitRangeItem) {
	names := sets.New[corev1.ResourceName]()
	checkNames := func(field string, list corev1.ResourceList) {
		for _, name := range sortedKeys(list) {
			limitedResource(f.child(field).key(string(name)), item.Type, name)
			names.Insert(name)
		}
	}
	checkNames("max", item.Max)
	checkNames("min", item.Min)
	if item.Type == corev1.LimitTypePod {
		const detail = "may not be specified when `type` is 'Pod'"
		f.child("default").forbiddenIf(len(item.Default) > 0, detail)
		f.child("defaultRequest").forbiddenIf(len(item.DefaultRequest) > 0, detail)
		item.Default, item.DefaultRequest = nil, nil
	}
	checkNames("default", item.Default)
	checkNames("defaultRequest", item.DefaultRequest)
	if item.Type == corev1.LimitTypePersistentVolumeClaim {
		f.child("limits").need(names.Has(corev1.ResourceStorage),
			"either minimum or maximum storage value is required, but neither was provided")
	}
	checkNames("maxLimitRequestRatio", item.MaxLimitRequestRatio)
	f.forbiddenIf(len(names) > maxLimitRangeResources,
		fmt.Sprintf("the lab accepts at most %d resources for each type", maxLimitRangeResources))
	for _, name := range sets.List(names) {
		consistentBounds(f, item, name)
	}
}

// limitedResource follows validateLimitRangeResourceName.
func limitedResource(f Field, limitType corev1.LimitType, name corev1.ResourceName) {
	standardResource(f, name)
	ofContainers := limitType == corev1.LimitTypePod || limitType == corev1.LimitTypeContainer
	known := strings.Contains(string(name), "/") || slices.Contains(containerResources, name) || isHugePages(name)
	f.invalidIf(ofContainers && !known, name, "must be a standard resource for containers")
}

// consistentBounds checks that min ≤ defaultRequest ≤ default ≤ max for one resource, and that its ratio can be met.
func consistentBounds(f Field, item corev1.LimitRangeItem, name corev1.ResourceName) {
	at := func(field string) Field { return f.child(field).key(string(name)) }
	entry := func(list corev1.ResourceList) *resource.Quantity {
		if amount, set := list[name]; set {
			return &amount
		}
		return nil
	}
	least, most := entry(item.Min), entry(item.Max)
	request, limit := entry(item.DefaultRequest), entry(item.Default)
	for _, pair := range []struct {
		field             string
		low, high, quoted *resource.Quantity
		lowName, highName string
	}{
		{"min", least, most, least, "min", "max"},
		{"defaultRequest", least, request, request, "min", "default request"},
		{"defaultRequest", request, most, request, "default request", "max"},
		{"defaultRequest", request, limit, request, "default request", "default limit"},
		{"default", least, limit, least, "min", "default"},
		{"default", limit, most, most, "default", "max"},
	} {
		if pair.low != nil && pair.high != nil && pair.low.Cmp(*pair.high) > 0 {
			at(pair.field).invalid(*pair.quoted, fmt.Sprintf("%s value %s is greater than %s value %s",
				pair.lowName, pair.low, pair.highName, pair.high))
		}
	}
	if ratio := entry(item.MaxLimitRequestRatio); ratio != nil {
		at := at("maxLimitRequestRatio")
		at.invalidIf(ratio.CmpInt64(1) < 0, *ratio, fmt.Sprintf("ratio %s is less than 1", ratio))
		if least != nil && most != nil {
			widest := float64(most.MilliValue()) / float64(least.MilliValue())
			at.invalidIf(float64(ratio.MilliValue())/1000 > widest, *ratio,
				fmt.Sprintf("ratio %s is greater than max/min = %f", ratio, widest))
		}
	}
	exact := isExtended(name) || isHugePages(name) // These resources cannot be overcommitted.
	if exact && request != nil && limit != nil && request.Cmp(*limit) != 0 {
		at("defaultRequest").invalid(*request,
			fmt.Sprintf("default value %s must equal to defaultRequest value %s in %s", limit, request, name))
	}
}
