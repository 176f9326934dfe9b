package validate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// Pod follows ValidatePodCreate and ValidatePodUpdate.
func Pod(f Field, pod, old *corev1.Pod) {
	spec := f.child("spec")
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
	containers(f, spec, podVolumes(f.child("volumes"), spec.Volumes))
	oneOf(f.child("restartPolicy"), spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure,
		corev1.RestartPolicyNever)
	oneOf(f.child("dnsPolicy"), spec.DNSPolicy, corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst,
		corev1.DNSDefault, corev1.DNSNone)
	f.child("nodeSelector").labels(spec.NodeSelector)
	podSecurity(f.child("securityContext"), spec.SecurityContext)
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
	if spec.OS != nil && f.child("os", "name").need(spec.OS.Name != "") {
		oneOf(f.child("os"), spec.OS.Name, corev1.Linux, corev1.Windows)
	}
	pullSecrets(f.child("imagePullSecrets"), spec.ImagePullSecrets)
}

func pullSecrets(f Field, secrets []corev1.LocalObjectReference) {
	seen := sets.New[string]()
	for i, secret := range secrets {
		if name := f.index(i).child("name"); secret.Name == "" {
			name.warn(`invalid empty name ""`)
		} else if seen.Has(secret.Name) {
			name.warn("duplicate name %q", secret.Name)
		}
		seen.Insert(secret.Name)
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

// podUpdate checks an update of a pod. The argument spec is a copy, in which podUpdate undoes each allowed change.
// After that, any difference from the old spec is an error.
func podUpdate(f Field, spec, old *corev1.PodSpec) {
	for list, containers := range containerLists(spec) {
		was := old.Containers
		if list == "initContainers" {
			was = old.InitContainers
		}
		if len(containers) != len(was) {
			f.child(list).forbiddenIf(true, "pod updates may not add or remove containers")
			return
		}
		for i := range containers {
			containers[i].Image = was[i].Image
		}
	}
	switch deadline, was := spec.ActiveDeadlineSeconds, old.ActiveDeadlineSeconds; {
	case was == nil:
	case deadline == nil:
		f.child("activeDeadlineSeconds").invalid(deadline, "must not update from a positive integer to nil value")
	case *deadline > *was:
		f.child("activeDeadlineSeconds").invalid(*deadline, "must be less than or equal to previous value")
	}
	f.child("tolerations").forbiddenIf(!withoutSeconds(spec.Tolerations).IsSuperset(withoutSeconds(old.Tolerations)),
		"existing toleration can not be modified except its tolerationSeconds")
	gates := sets.New(old.SchedulingGates...)
	for i, gate := range spec.SchedulingGates {
		f.child("schedulingGates").index(i).child("name").forbiddenIf(!gates.Has(gate),
			fmt.Sprintf("only deletion is allowed, but found new scheduling gate '%s'", gate.Name))
	}
	if len(gates) > 0 { // While a pod has scheduling gates, its node selector may get more labels.
		narrowed := !slices.ContainsFunc(sortedKeys(old.NodeSelector), func(key string) bool {
			return spec.NodeSelector[key] != old.NodeSelector[key]
		})
		f.child("nodeSelector").invalidIf(!narrowed, spec.NodeSelector,
			"only additions to spec.nodeSelector are allowed (no mutations or deletions)")
		spec.NodeSelector = old.NodeSelector
	}
	spec.ActiveDeadlineSeconds = old.ActiveDeadlineSeconds
	spec.Tolerations = old.Tolerations
	spec.SchedulingGates = old.SchedulingGates
	f.forbiddenIf(differ(spec, old), "pod updates may not change fields other than "+
		"`spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,"+
		"`spec.tolerations` (only additions to existing tolerations),"+
		"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"+
		changes(old, spec))
}

// withoutSeconds returns the tolerations without their tolerationSeconds.
func withoutSeconds(list []corev1.Toleration) sets.Set[corev1.Toleration] {
	set := sets.New[corev1.Toleration]()
	for _, toleration := range list {
		toleration.TolerationSeconds = nil
		set.Insert(toleration)
	}
	return set
}
