package validate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// Pod follows ValidatePodCreate and ValidatePodUpdate.
func Pod(f Field, pod, old *corev1.Pod) {
	spec := f.child("spec")
	podAnnotations(f.child("metadata", "annotations"), pod.Annotations)
	podSpec(spec, &pod.Spec)
	for list, containers := range containerLists(&pod.Spec) {
		for i, c := range containers {
			spec.child(list).index(i).child("image").invalidIf(c.Image != strings.TrimSpace(c.Image), c.Image,
				"must not have leading or trailing whitespace")
		}
	}
	if old != nil {
		podUpdate(spec, pod.Spec.DeepCopy(), &old.Spec)
		// The user got the warnings when the pod was created, and most fields cannot change now.
		f.report.Warnings = nil
		return
	}
	spec.child("ephemeralContainers").forbiddenIf(len(pod.Spec.EphemeralContainers) > 0, "cannot be set on create")
	spec.child("nodeName").forbiddenIf(pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0,
		"cannot be set until all schedulingGates have been cleared")
	adviseLabelName(f, pod.Name, "the Pod's hostname")
}

// adviseLabelName warns if a name is not a DNS label. This warning goes before all others.
func adviseLabelName(f Field, name, usedIn string) {
	if messages := dnsLabel(name); len(messages) > 0 {
		const format = "metadata.name: this is used in %s, which can result in surprising behavior; " +
			"a DNS label is recommended: %v"
		f.report.Warnings = slices.Insert(f.report.Warnings, 0, fmt.Sprintf(format, usedIn, messages))
	}
}

func containerLists(spec *corev1.PodSpec) func(func(string, []corev1.Container) bool) {
	return func(yield func(string, []corev1.Container) bool) {
		_ = yield("containers", spec.Containers) && yield("initContainers", spec.InitContainers)
	}
}

// podSpec follows ValidatePodSpec, for pods and for every kind's template.
func podSpec(f Field, spec *corev1.PodSpec) {
	adviseNodeSelector(f.child("nodeSelector"), spec.NodeSelector)
	volumes := podVolumes(f.child("volumes"), spec.Volumes)
	podClaims(f, spec)
	containers(f, spec, volumes)
	podResources(f.child("resources"), spec)
	oneOf(f.child("restartPolicy"), spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure,
		corev1.RestartPolicyNever)
	oneOf(f.child("dnsPolicy"), spec.DNSPolicy, corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst,
		corev1.DNSDefault, corev1.DNSNone)
	f.child("nodeSelector").labels(spec.NodeSelector)
	podSecurity(f.child("securityContext"), spec.SecurityContext, spec.HostNetwork)
	f.child("shareProcessNamespace").invalidIf(spec.HostPID && ptr.Deref(spec.ShareProcessNamespace, false), true,
		"ShareProcessNamespace and HostPID cannot both be enabled")
	affinity(f.child("affinity"), ptr.Deref(spec.Affinity, corev1.Affinity{}))
	dnsConfig(f.child("dnsConfig"), spec.DNSConfig, spec.DNSPolicy)
	for i, gate := range spec.ReadinessGates {
		f.child("readinessGates").index(i).child("conditionType").is(qualifiedName, string(gate.ConditionType))
	}
	gates := sets.New[string]()
	for i, gate := range spec.SchedulingGates {
		f.child("schedulingGates").index(i).is(qualifiedName, gate.Name)
		unique(f.child("schedulingGates").index(i), gates, gate.Name)
	}
	spreadConstraints(f.child("topologySpreadConstraints"), spec.TopologySpreadConstraints)
	if !ptr.Deref(spec.HostUsers, true) {
		const reason = "when `hostUsers` is false"
		f.child("hostNetwork").forbiddenIf(spec.HostNetwork, reason)
		f.child("HostPID").forbiddenIf(spec.HostPID, reason)
		f.child("HostIPC").forbiddenIf(spec.HostIPC, reason)
	}
	f.child("serviceAccountName").optional(dnsSubdomain, spec.ServiceAccountName)
	f.child("nodeName").optional(dnsSubdomain, spec.NodeName)
	if deadline := ptr.Deref(spec.ActiveDeadlineSeconds, 1); deadline < 1 || deadline > math.MaxInt32 {
		f.child("activeDeadlineSeconds").invalid(deadline, validation.InclusiveRangeError(1, math.MaxInt32))
	}
	f.child("hostname").optional(dnsLabel, spec.Hostname)
	f.child("subdomain").optional(dnsLabel, spec.Subdomain)
	tolerations(f.child("tolerations"), spec.Tolerations)
	for i, alias := range spec.HostAliases {
		f.child("hostAliases").index(i).child("ip").ip(alias.IP)
		for j, name := range alias.Hostnames {
			f.child("hostAliases").index(i).child("hostnames").index(j).is(dnsSubdomain, name)
		}
	}
	f.child("priorityClassName").optional(dnsSubdomain, spec.PriorityClassName)
	if spec.RuntimeClassName != nil {
		f.child("runtimeClassName").is(dnsSubdomain, *spec.RuntimeClassName)
	}
	nilOrOneOf(f.child("preemptionPolicy"), spec.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	if spec.OS != nil && f.child("os", "name").need(spec.OS.Name != "") {
		oneOf(f.child("os"), spec.OS.Name, corev1.Linux, corev1.Windows)
	}
	pullSecrets(f.child("imagePullSecrets"), spec.ImagePullSecrets)
	advisePorts(f, spec)
	if *spec.TerminationGracePeriodSeconds < 0 {
		f.child("terminationGracePeriodSeconds").
			warn("must be >= 0; negative values are invalid and will be treated as 1")
	}
}

func podAnnotations(f Field, annotations map[string]string) {
	if text, found := annotations[corev1.PodDeletionCost]; found {
		cost, err := strconv.ParseInt(text, 10, 32)
		f.key(corev1.PodDeletionCost).invalidIf(err != nil || text != fmt.Sprint(cost), text, "must be a 32bit integer")
	}
}

// podClaims checks the devices that a pod asks for, and that its containers use only those.
func podClaims(f Field, spec *corev1.PodSpec) {
	names := sets.New[string]()
	for i, claim := range spec.ResourceClaims {
		at := f.child("resourceClaims").index(i)
		at.child("name").required(dnsLabel, claim.Name)
		unique(at.child("name"), names, claim.Name)
		sources := len(setFields(claim))
		at.invalidIf(sources > 1, unversioned(claim),
			"at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified")
		at.invalidIf(sources == 0, unversioned(claim),
			"must specify one of: `resourceClaimName`, `resourceClaimTemplateName`")
	}
	// The list is cut short, because every error repeats it.
	detail := fmt.Sprintf("must be one of the names in pod.spec.resourceClaims: %.1000s",
		strings.Join(sets.List(names), ", "))
	if len(names) == 0 {
		detail = "must be one of the names in pod.spec.resourceClaims which is empty"
	}
	for list, containers := range containerLists(spec) {
		for i, c := range containers {
			for j, claim := range c.Resources.Claims {
				if !names.Has(claim.Name) {
					at := f.child(list).index(i).child("resources", "claims").index(j)
					missing := field.NotFound(at.path, claim.Name)
					missing.Detail = detail
					f.add(missing)
				}
			}
		}
	}
}

func dnsConfig(f Field, config *corev1.PodDNSConfig, policy corev1.DNSPolicy) {
	if policy == corev1.DNSNone && f.need(config != nil, "must provide `dnsConfig` when `dnsPolicy` is None") {
		f.child("nameservers").need(len(config.Nameservers) > 0,
			"must provide at least one DNS nameserver when `dnsPolicy` is None")
	}
	if config == nil {
		return
	}
	f.child("nameservers").invalidIf(len(config.Nameservers) > 3, config.Nameservers,
		"must not have more than 3 nameservers")
	for i, server := range config.Nameservers {
		f.child("nameservers").index(i).ip(server)
	}
	for i, domain := range config.Searches {
		if domain != "." {
			f.child("searches").index(i).is(validation.IsDNS1123SubdomainWithUnderscore,
				strings.TrimSuffix(domain, "."))
		}
	}
	for i, option := range config.Options {
		f.child("options").index(i).need(option.Name != "", "must not be empty")
	}
}
