package validate

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"oplab/sim/internal/apiserver/quota"
)

// maxQuotaEntries is the lab's own limit. Each write in the namespace is compared with each entry of its quotas.
const maxQuotaEntries = 100

// These are the resources that a quota can limit under a name that has no domain.
var (
	quotaCounts = []corev1.ResourceName{
		"configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "resourcequotas", "secrets",
		"services", "services.loadbalancers", "services.nodeports",
	}
	quotaCompute = []corev1.ResourceName{
		"cpu", "limits.cpu", "requests.cpu", "memory", "limits.memory", "requests.memory",
	}
	quotaStorage = []corev1.ResourceName{
		"ephemeral-storage", "limits.ephemeral-storage", "requests.ephemeral-storage", "requests.storage",
	}
	quotaResources = slices.Concat(quotaCounts, quotaCompute, quotaStorage)
	quotaOfPods    = append([]corev1.ResourceName{corev1.ResourcePods}, quotaCompute...)
)

// scopedResources lists each scope, and the standard resources that a quota with that scope may limit.
var scopedResources = map[corev1.ResourceQuotaScope][]corev1.ResourceName{
	corev1.ResourceQuotaScopeBestEffort:                {corev1.ResourcePods},
	corev1.ResourceQuotaScopeNotBestEffort:             quotaOfPods,
	corev1.ResourceQuotaScopeTerminating:               quotaOfPods,
	corev1.ResourceQuotaScopeNotTerminating:            quotaOfPods,
	corev1.ResourceQuotaScopePriorityClass:             quotaOfPods,
	corev1.ResourceQuotaScopeCrossNamespacePodAffinity: quotaOfPods,
	corev1.ResourceQuotaScopeVolumeAttributesClass:     {"persistentvolumeclaims", "requests.storage"},
}

// ResourceQuota follows ValidateResourceQuota and ValidateResourceQuotaUpdate.
func ResourceQuota(f Field, q, old *corev1.ResourceQuota) {
	at, spec := f.child("spec"), q.Spec
	if len(spec.Hard) > maxQuotaEntries || len(quota.Scopes(&spec)) > maxQuotaEntries {
		at.forbiddenIf(true, fmt.Sprintf("the lab accepts at most %d resources and %[1]d scopes", maxQuotaEntries))
		return
	}
	quotaEntries(at.child("hard"), spec.Hard)
	for _, scope := range spec.Scopes {
		at.child("scopes").invalidIf(scopedResources[scope] == nil, spec.Scopes, "unsupported scope")
		scopeFits(at.child("scopes"), scope, spec.Hard, spec.Scopes)
	}
	noConflicts(at.child("scopes"), spec.Scopes, spec.Scopes)
	if spec.ScopeSelector != nil {
		scopeSelector(at.child("scopeSelector", "matchExpressions"), spec)
	}
	if old == nil {
		requestsAboveLimits(f, spec.Hard)
	} else if !sets.New(spec.Scopes...).Equal(sets.New(old.Spec.Scopes...)) {
		at.child("scopes").invalid(spec.Scopes, "field is immutable")
	}
}

func quotaEntries(f Field, amounts corev1.ResourceList) {
	for _, name := range sortedKeys(amounts) {
		entry := f.key(string(name))
		standardResource(entry, name)
		entry.invalidIf(!strings.Contains(string(name), "/") && !isQuotaResource(name), name,
			"must be a standard resource for quota")
		quantityValue(entry, name, amounts[name])
	}
}

// quantityValue follows ValidateResourceQuantityValue.
func quantityValue(f Field, name corev1.ResourceName, value resource.Quantity) {
	f.invalidIf(value.Sign() < 0, value.String(), notNegative)
	isRequest := strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix)
	whole := slices.Contains(quotaCounts, name) || isExtended(name) && !isRequest
	f.invalidIf(whole && isFractional(value), value, "must be an integer")
}

func isQuotaResource(name corev1.ResourceName) bool {
	return slices.Contains(quotaResources, name) || isHugePages(name) ||
		strings.HasPrefix(string(name), corev1.ResourceRequestsHugePagesPrefix)
}

// standardResource follows validateResourceName.
func standardResource(f Field, name corev1.ResourceName) {
	if f.passes(func() { f.is(qualifiedName, string(name)) }) && !strings.Contains(string(name), "/") {
		f.invalidIf(name != corev1.ResourceStorage && !isQuotaResource(name), name,
			"must be a standard resource type or fully qualified")
	}
}

// scopeFits adds an error that quotes a value if a scope cannot be used with one of the limited resources.
func scopeFits(f Field, scope corev1.ResourceQuotaScope, hard corev1.ResourceList, quoted any) {
	allowed, known := scopedResources[scope]
	for name := range hard {
		if known && isQuotaResource(name) && !slices.Contains(allowed, name) {
			f.invalid(quoted, "unsupported scope applied to resource")
			return // A repeated error would be printed only once.
		}
	}
}

func noConflicts(f Field, scopes, quoted []corev1.ResourceQuotaScope) {
	all := sets.New(scopes...)
	conflict := all.HasAll(corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort) ||
		all.HasAll(corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating)
	f.invalidIf(conflict, quoted, "conflicting scopes")
}

func scopeSelector(f Field, spec corev1.ResourceQuotaSpec) {
	var scopes []corev1.ResourceQuotaScope
	quoted := unversioned(spec.ScopeSelector)
	for _, r := range spec.ScopeSelector.MatchExpressions {
		scopes = append(scopes, r.ScopeName)
		known := scopedResources[r.ScopeName] != nil
		f.child("scopeName").invalidIf(!known, r.ScopeName, "unsupported scope")
		scopeFits(f, r.ScopeName, spec.Hard, quoted)
		hasValue := r.ScopeName == corev1.ResourceQuotaScopePriorityClass ||
			r.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass
		f.child("operator").invalidIf(known && !hasValue && r.Operator != corev1.ScopeSelectorOpExists, r.Operator,
			"must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, "+
				"ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or "+
				"ResourceQuotaScopeCrossNamespacePodAffinity")
		switch r.Operator {
		case corev1.ScopeSelectorOpIn, corev1.ScopeSelectorOpNotIn:
			f.child("values").need(len(r.Values) > 0,
				"must be at least one value when `operator` is 'In' or 'NotIn' for scope selector")
		case corev1.ScopeSelectorOpExists, corev1.ScopeSelectorOpDoesNotExist:
			f.child("values").invalidIf(len(r.Values) > 0, r.Values,
				"must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector")
		default:
			f.child("operator").invalid(r.Operator, "not a valid selector operator")
		}
	}
	noConflicts(f, scopes, spec.Scopes)
}

// requestsAboveLimits follows resourcequotaStrategy.WarningsOnCreate.
func requestsAboveLimits(f Field, hard corev1.ResourceList) {
	for _, plain := range containerResources {
		name := corev1.DefaultResourceRequestsPrefix + plain
		if _, set := hard[name]; !set && plain != corev1.ResourceEphemeralStorage {
			name = plain
		}
		request, hasRequest := hard[name]
		limit, hasLimit := hard["limits."+plain]
		if hasRequest && hasLimit && request.Cmp(limit) > 0 {
			const format = "ResourceQuota %s (%s) should be less than limits.%s (%s)"
			f.advise(fmt.Sprintf(format, name, &request, plain, &limit))
		}
	}
}
