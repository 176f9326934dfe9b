package validate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	hardRules = "requiredDuringSchedulingIgnoredDuringExecution"
	softRules = "preferredDuringSchedulingIgnoredDuringExecution"
)

func affinity(f Field, a corev1.Affinity) {
	if nodes := a.NodeAffinity; nodes != nil {
		if hard := nodes.RequiredDuringSchedulingIgnoredDuringExecution; hard != nil {
			nodeSelector(f.child("nodeAffinity", hardRules), hard)
		}
		for i, soft := range nodes.PreferredDuringSchedulingIgnoredDuringExecution {
			at := f.child("nodeAffinity", softRules).index(i)
			at.child("weight").weight(soft.Weight)
			nodeTerm(at.child("preference"), soft.Preference)
		}
	}
	podAffinity(f.child("podAffinity"), a.PodAffinity)
	podAffinity(f.child("podAntiAffinity"), (*corev1.PodAffinity)(a.PodAntiAffinity))
}

func nodeSelector(f Field, selector *corev1.NodeSelector) {
	f = f.child("nodeSelectorTerms")
	f.need(len(selector.NodeSelectorTerms) > 0, "must have at least one node selector term")
	for i, term := range selector.NodeSelectorTerms {
		nodeTerm(f.index(i), term)
	}
}

func nodeTerm(f Field, term corev1.NodeSelectorTerm) {
	const unknownOperator = "not a valid selector operator"
	for i, rule := range term.MatchExpressions {
		at := f.child("matchExpressions").index(i)
		switch values := at.child("values"); rule.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			values.need(len(rule.Values) > 0, "must be specified when `operator` is 'In' or 'NotIn'")
		case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
			values.forbiddenIf(len(rule.Values) > 0,
				"may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			values.need(len(rule.Values) == 1, "must be specified single value when `operator` is 'Lt' or 'Gt'")
		default:
			at.child("operator").invalid(rule.Operator, unknownOperator)
		}
		at.child("key").is(qualifiedName, rule.Key)
		adviseNodeLabel(at.child("key"), rule.Key)
		for j, value := range rule.Values {
			at.child("values").index(j).is(labelValue, value)
		}
	}
	for i, rule := range term.MatchFields {
		at := f.child("matchFields").index(i)
		if rule.Operator == corev1.NodeSelectorOpIn || rule.Operator == corev1.NodeSelectorOpNotIn {
			at.child("values").need(len(rule.Values) == 1,
				"must be only one value when `operator` is 'In' or 'NotIn' for node field selector")
		} else {
			at.child("operator").invalid(rule.Operator, unknownOperator)
		}
		at.child("key").invalidIf(rule.Key != metav1.ObjectNameField, rule.Key, "not a valid field selector key")
		for j, value := range rule.Values {
			at.child("values").index(j).is(dnsSubdomain, value)
		}
	}
}

func podAffinity(f Field, a *corev1.PodAffinity) {
	if a == nil {
		return
	}
	for i, hard := range a.RequiredDuringSchedulingIgnoredDuringExecution {
		podTerm(f.child(hardRules).index(i), hard)
	}
	for i, soft := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		f.child(softRules).index(i).child("weight").weight(soft.Weight)
		podTerm(f.child(softRules).index(i).child("podAffinityTerm"), soft.PodAffinityTerm)
	}
}

func podTerm(f Field, term corev1.PodAffinityTerm) {
	podSelector(f.child("labelSelector"), term.LabelSelector)
	f.child("namespaceSelector").selector(term.NamespaceSelector)
	for _, namespace := range term.Namespaces {
		f.child("namespace").is(dnsLabel, namespace)
	}
	f.child("matchLabelKeys").forbiddenIf(len(term.MatchLabelKeys) > 0 && term.LabelSelector == nil,
		"must not be specified when labelSelector is not set")
	f.child("topologyKey").need(term.TopologyKey != "", "can not be empty")
	f.child("topologyKey").is(qualifiedName, term.TopologyKey)
}

func podSelector(f Field, selector *metav1.LabelSelector) {
	f.selector(selector)
	if selector == nil {
		f.warn("a null labelSelector results in matching no pod")
	}
}

func spreadConstraints(f Field, constraints []corev1.TopologySpreadConstraint) {
	seen := sets.New[string]()
	for i, constraint := range constraints {
		at := f.index(i)
		at.child("maxSkew").invalidIf(constraint.MaxSkew <= 0, constraint.MaxSkew, "must be greater than zero")
		at.child("topologyKey").need(constraint.TopologyKey != "", "can not be empty")
		oneOf(at.child("whenUnsatisfiable"), constraint.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
		// Kubernetes reports a duplicate at the index before it.
		pair := fmt.Sprintf("{%s, %s}", constraint.TopologyKey, constraint.WhenUnsatisfiable)
		unique(f.index(max(0, i-1)).child("{topologyKey, whenUnsatisfiable}"), seen, pair)
		if domains := constraint.MinDomains; domains != nil {
			at.child("minDomains").invalidIf(*domains <= 0, *domains, "must be greater than zero")
			at.child("minDomains").invalidIf(constraint.WhenUnsatisfiable != corev1.DoNotSchedule, *domains,
				"can only use minDomains if whenUnsatisfiable=DoNotSchedule, not "+string(constraint.WhenUnsatisfiable))
		}
		nilOrOneOf(at.child("nodeAffinityPolicy"), constraint.NodeAffinityPolicy, "Honor", "Ignore")
		nilOrOneOf(at.child("nodeTaintsPolicy"), constraint.NodeTaintsPolicy, "Honor", "Ignore")
		adviseNodeLabel(at.child("topologyKey"), constraint.TopologyKey)
		podSelector(at.child("labelSelector"), constraint.LabelSelector)
	}
}

func tolerations(f Field, list []corev1.Toleration) {
	for i, t := range list {
		at := f.index(i)
		operator := at.child("operator")
		at.child("key").optional(qualifiedName, t.Key)
		operator.invalidIf(t.Key == "" && t.Operator != corev1.TolerationOpExists, t.Operator,
			"operator must be Exists when `key` is empty, which means \"match all values and all keys\"")
		at.child("effect").invalidIf(t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute, t.Effect,
			"effect must be 'NoExecute' when `tolerationSeconds` is set")
		if t.Operator == corev1.TolerationOpExists {
			operator.invalidIf(t.Value != "", t.Value, "value must be empty when `operator` is 'Exists'")
		} else if t.Operator == "" || oneOf(operator, t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists) {
			operator.is(labelValue, t.Value)
		}
		if t.Effect != "" {
			at.child("effect").taintEffect(t.Effect)
		}
	}
}
