package validate

import (
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// indexPolicies checks the fields that only an indexed Job may have. It follows validateJobSpec.
func indexPolicies(f Field, spec *batchv1.JobSpec) {
	const needsIndexes = "requires indexed completion mode"
	const maxSuccessRules = 20
	perIndex, maxFailed := f.child("backoffLimitPerIndex"), f.child("maxFailedIndexes")
	policy := f.child("successPolicy")
	nonNegative(perIndex, spec.BackoffLimitPerIndex)
	nonNegative(maxFailed, spec.MaxFailedIndexes)
	perIndex.need(spec.MaxFailedIndexes == nil || spec.BackoffLimitPerIndex != nil,
		"when maxFailedIndexes is specified")
	if ptr.Deref(spec.CompletionMode, "") != batchv1.IndexedCompletion {
		perIndex.invalidIf(spec.BackoffLimitPerIndex != nil, ptr.Deref(spec.BackoffLimitPerIndex, 0), needsIndexes)
		maxFailed.invalidIf(spec.MaxFailedIndexes != nil, ptr.Deref(spec.MaxFailedIndexes, 0), needsIndexes)
		policy.invalidIf(spec.SuccessPolicy != nil, spec.SuccessPolicy, needsIndexes)
		return
	}
	if spec.Completions == nil {
		return
	}
	if limit := spec.MaxFailedIndexes; limit != nil {
		maxFailed.invalidIf(*limit > *spec.Completions, *limit, "must be less than or equal to completions")
	}
	if spec.SuccessPolicy == nil {
		return
	}
	at, rules := policy.child("rules"), spec.SuccessPolicy.Rules
	at.need(len(rules) > 0, "at least one rules must be specified when the successPolicy is specified")
	if len(rules) > maxSuccessRules {
		at.add(field.TooMany(at.path, len(rules), maxSuccessRules))
	}
	for i, rule := range rules {
		successRule(at.index(i), rule, int(*spec.Completions))
	}
}

func successRule(f Field, rule batchv1.SuccessPolicyRule, completions int) {
	f.need(rule.SucceededCount != nil || rule.SucceededIndexes != nil,
		"at least one of succeededCount or succeededIndexes must be specified")
	listed, err := countIndexes(ptr.Deref(rule.SucceededIndexes, ""), completions)
	if err != nil {
		f.child("succeededIndexes").invalid(*rule.SucceededIndexes, "error parsing succeededIndexes: "+err.Error())
	}
	if rule.SucceededCount == nil {
		return
	}
	const atMost = "must be less than or equal to %d (the number of %s)"
	at, count := f.child("succeededCount"), *rule.SucceededCount
	nonNegative(at, rule.SucceededCount)
	at.invalidIf(int(count) > completions, count, fmt.Sprintf(atMost, completions, "specified completions"))
	at.invalidIf(rule.SucceededIndexes != nil && int(count) > listed, count,
		fmt.Sprintf(atMost, listed, "indexes in the specified succeededIndexes field"))
}

// countIndexes returns the number of indexes in a list such as 0-2,5. It follows validateIndexesFormat.
func countIndexes(list string, completions int) (count int, err error) {
	if list == "" {
		return 0, nil
	}
	previous := -1
	for interval := range strings.SplitSeq(list, ",") {
		limits := strings.Split(interval, "-")
		if len(limits) > 2 {
			return 0, fmt.Errorf("the fragment %q violates the requirement that an index interval can have "+
				"at most two parts separated by '-'", interval)
		}
		for i, limit := range limits {
			index, err := strconv.Atoi(limit)
			switch {
			case err != nil:
				return 0, fmt.Errorf("cannot convert string to integer for index: %q", limit)
			case index >= completions:
				return 0, fmt.Errorf("too large index: %q", limit)
			case index <= previous:
				return 0, fmt.Errorf("non-increasing order, previous: %d, current: %d", previous, index)
			case i == 0:
				count++
			default:
				count += index - previous
			}
			previous = index
		}
	}
	return count, nil
}
