package policy

import (
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"oplab/internal/cluster/object"
)

// These limits are the lab's own. They bound the time that compiling one policy takes.
const (
	MaxExpressions = 100
	MaxCharacters  = 64 << 10
)

// maxClusterBytes bounds the compiled policies of one cluster. They all fit in the cache together, so a request never
// has to compile a policy that the request before it has compiled.
const maxClusterBytes = 24 << 20

// These are the measured heap sizes of the parts of a compiled policy.
const (
	expressionBytes   = 20 << 10
	bytesPerCharacter = 50
	// A policy with variables has CEL environments of its own.
	environmentBytes = 600 << 10
)

// Size counts a policy's CEL expressions, and the characters in them.
type Size struct {
	Expressions, Characters int
	hasVariables            bool
}

// SizeOf measures a validating or a mutating policy. It returns the zero value for any other object.
func SizeOf(policy runtime.Object) (s Size) {
	switch policy := policy.(type) {
	case *registrationv1.ValidatingAdmissionPolicy:
		s.addShared(policy.Spec.Variables, policy.Spec.MatchConditions)
		for _, v := range policy.Spec.Validations {
			s.add(v.Expression)
			s.add(v.MessageExpression)
		}
		for _, annotation := range policy.Spec.AuditAnnotations {
			s.add(annotation.ValueExpression)
		}
	case *registrationv1.MutatingAdmissionPolicy:
		s.addShared(policy.Spec.Variables, policy.Spec.MatchConditions)
		for _, m := range policy.Spec.Mutations {
			if m.JSONPatch != nil {
				s.add(m.JSONPatch.Expression)
			}
			if m.ApplyConfiguration != nil {
				s.add(m.ApplyConfiguration.Expression)
			}
		}
	}
	return s
}

func (s *Size) addShared(variables []registrationv1.Variable, conditions []registrationv1.MatchCondition) {
	s.hasVariables = len(variables) > 0
	for _, variable := range variables {
		s.add(variable.Expression)
	}
	for _, condition := range conditions {
		s.add(condition.Expression)
	}
}

func (s *Size) add(expression string) {
	if expression != "" {
		s.Expressions++
		s.Characters += len(expression)
	}
}

func (s Size) compiledBytes() int {
	bytes := s.Expressions*expressionBytes + s.Characters*bytesPerCharacter
	if s.hasVariables {
		bytes += environmentBytes
	}
	return bytes
}

// checkRoom refuses a write that would take the cluster's policies past maxClusterBytes.
func checkRoom(cluster object.Reader, a admission.Attributes) error {
	growth := SizeOf(a.GetObject()).compiledBytes() - SizeOf(a.GetOldObject()).compiledBytes()
	if growth <= 0 {
		return nil
	}
	used := 0
	for _, resource := range []schema.GroupResource{validatingPolicies, mutatingPolicies} {
		for _, stored := range cluster.List(resource, "") {
			used += summaryOf(stored).bytes
		}
	}
	if used+growth <= maxClusterBytes {
		return nil
	}
	const format = "exceeded quota: oplab, because a cluster's compiled admission policies may take at most %d MiB"
	return admission.NewForbidden(a, fmt.Errorf(format, maxClusterBytes>>20))
}
