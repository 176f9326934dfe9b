package validate

import (
	"fmt"
	"slices"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var flowVerbs = sets.New("create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch")

// FlowSchema follows ValidateFlowSchemaSpec.
func FlowSchema(f Field, schema, _ *flowcontrolv1.FlowSchema) {
	at, spec := f.child("spec"), schema.Spec
	precedence, n := at.child("matchingPrecedence"), spec.MatchingPrecedence
	precedence.invalidIf(n <= 0, n, "must be a positive value")
	precedence.invalidIf(n > flowcontrolv1.FlowSchemaMaxMatchingPrecedence, n, "must not be greater than 10000")
	precedence.invalidIf(n == 1 && schema.Name != flowcontrolv1.FlowSchemaNameExempt, n,
		"only the schema named 'exempt' may have matchingPrecedence 1")
	methods := []flowcontrolv1.FlowDistinguisherMethodType{"ByNamespace", "ByUser"}
	if method := spec.DistinguisherMethod; method != nil && !slices.Contains(methods, method.Type) {
		f.add(field.NotSupported(at.child("distinguisherMethod", "type").path, unversioned(method), methods))
	}
	level := at.child("priorityLevelConfiguration", "name")
	if level.need(spec.PriorityLevelConfiguration.Name != "", "must reference a priority level") {
		level.is(dnsSubdomain, spec.PriorityLevelConfiguration.Name)
	}
	for i, rule := range spec.Rules {
		flowRule(at.child("rules").index(i), rule)
	}
}

func flowRule(f Field, rule flowcontrolv1.PolicyRulesWithSubjects) {
	f.child("subjects").need(len(rule.Subjects) > 0, "subjects must contain at least one value")
	for i, subject := range rule.Subjects {
		flowSubject(f.child("subjects").index(i), subject)
	}
	f.need(len(rule.ResourceRules)+len(rule.NonResourceRules) > 0,
		"at least one of resourceRules and nonResourceRules has to be non-empty")
	for i, match := range rule.ResourceRules {
		at := f.child("resourceRules").index(i)
		flowVerbList(at.child("verbs"), match.Verbs)
		at.child("apiGroups").need(len(match.APIGroups) > 0, "resource rules must supply at least one api group")
		loneWildcard(at.child("apiGroups"), match.APIGroups, "api groups")
		at.child("resources").need(len(match.Resources) > 0, "resource rules must supply at least one resource")
		loneWildcard(at.child("resources"), match.Resources, "resources")
		at.child("namespaces").need(len(match.Namespaces) > 0 || match.ClusterScope,
			"resource rules that are not cluster scoped must supply at least one namespace")
		loneWildcard(at.child("namespaces"), match.Namespaces, "namespaces")
	}
	for i, match := range rule.NonResourceRules {
		at := f.child("nonResourceRules").index(i)
		flowVerbList(at.child("verbs"), match.Verbs)
		urls := at.child("nonResourceURLs")
		urls.need(len(match.NonResourceURLs) > 0, "nonResourceURLs must contain at least one value")
		loneWildcard(urls, match.NonResourceURLs, "non-resource URLs")
	}
}

func flowSubject(f Field, subject flowcontrolv1.Subject) {
	has := func(name string, present bool) bool {
		return f.child(name).need(present, fmt.Sprintf("%s is required when subject kind is '%s'", name, subject.Kind))
	}
	switch oneOf(f.child("kind"), subject.Kind, "Group", "ServiceAccount", "User"); subject.Kind {
	case flowcontrolv1.SubjectKindGroup:
		if has("group", subject.Group != nil) {
			f.child("group", "name").need(subject.Group.Name != "")
		}
	case flowcontrolv1.SubjectKindUser:
		if has("user", subject.User != nil) {
			f.child("user", "name").need(subject.User.Name != "")
		}
	case flowcontrolv1.SubjectKindServiceAccount:
		if account := subject.ServiceAccount; has("serviceAccount", account != nil) {
			f.child("serviceAccount", "name").need(account.Name != "")
			f.child("serviceAccount", "namespace").need(account.Namespace != "",
				"must specify namespace for service account")
		}
	}
}

func flowVerbList(f Field, verbs []string) {
	f.need(len(verbs) > 0, "verbs must contain at least one value")
	loneWildcard(f, verbs, "verbs")
	if !slices.Contains(verbs, "*") && !flowVerbs.HasAll(verbs...) {
		f.add(field.NotSupported(f.path, verbs, sets.List(flowVerbs)))
	}
}

func loneWildcard(f Field, values []string, what string) {
	f.invalidIf(len(values) > 1 && slices.Contains(values, "*"), values,
		"if '*' is present, must not specify other "+what)
}

// PriorityLevel follows ValidatePriorityLevelConfigurationSpec.
func PriorityLevel(f Field, level, _ *flowcontrolv1.PriorityLevelConfiguration) {
	at, spec := f.child("spec"), level.Spec
	exempt := spec.Type == flowcontrolv1.PriorityLevelEnablementExempt
	at.child("type").invalidIf(exempt != (level.Name == flowcontrolv1.PriorityLevelConfigurationNameExempt), spec.Type,
		"must be 'Exempt' if and only if `name` is 'exempt'")
	switch {
	case !at.child("type").need(spec.Type != ""):
	case !oneOf(at.child("type"), spec.Type, "Exempt", "Limited"):
	case exempt:
		at.child("limited").forbiddenIf(spec.Limited != nil, "must be nil if the type is not Limited")
	default:
		at.child("exempt").forbiddenIf(spec.Exempt != nil, "must be nil if the type is Limited")
		if at.child("limited").need(spec.Limited != nil, "must not be empty when type is Limited") {
			limitedLevel(at.child("limited"), spec.Limited)
		}
	}
}

func limitedLevel(f Field, level *flowcontrolv1.LimitedPriorityLevelConfiguration) {
	shares, lendable := *level.NominalConcurrencyShares, *level.LendablePercent
	f.child("nominalConcurrencyShares").invalidIf(shares < 0, shares, "must be a non-negative integer")
	at, response := f.child("limitResponse"), level.LimitResponse
	switch queuing, q := at.child("queuing"), response.Queuing; {
	case !at.child("type").need(response.Type != ""):
	case !oneOf(at.child("type"), response.Type, "Queue", "Reject"):
	case response.Type == flowcontrolv1.LimitResponseTypeReject:
		queuing.forbiddenIf(q != nil, "must be nil if limited.limitResponse.type is not Limited")
	case queuing.need(q != nil, "must not be empty if limited.limitResponse.type is Limited"):
		queuing.child("queueLengthLimit").invalidIf(q.QueueLengthLimit <= 0, q.QueueLengthLimit, "must be positive")
		queuing.child("queues").invalidIf(q.Queues <= 0, q.Queues, "must be positive")
		queuing.child("handSize").invalidIf(q.HandSize <= 0, q.HandSize, "must be positive")
		queuing.child("handSize").invalidIf(q.HandSize > max(0, q.Queues), q.HandSize,
			fmt.Sprintf("should not be greater than queues (%d)", q.Queues))
	}
	f.child("lendablePercent").invalidIf(lendable < 0 || lendable > 100, lendable,
		"must be between 0 and 100, inclusive")
}
