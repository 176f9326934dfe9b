package kinds

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/apis/flowcontrol/bootstrap"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/validate"
)

type (
	flowSchema    = flowcontrolv1.FlowSchema
	priorityLevel = flowcontrolv1.PriorityLevelConfiguration
)

var flowSchemas = kind[flowSchema]{
	clusterScoped: true, countsGenerations: true, validate: validate.FlowSchema,
	defaults: func(s *flowSchema) { orDefault(&s.Spec.MatchingPrecedence, 1000) },
	columns: []column[flowSchema]{
		col("PriorityLevel", func(s *flowSchema) any { return s.Spec.PriorityLevelConfiguration.Name }),
		col("MatchingPrecedence", func(s *flowSchema) any { return int64(s.Spec.MatchingPrecedence) }),
		col("DistinguisherMethod", func(s *flowSchema) any {
			if s.Spec.DistinguisherMethod == nil {
				return "<none>"
			}
			return string(s.Spec.DistinguisherMethod.Type)
		}),
		age[flowSchema](),
		col("MissingPL", func(s *flowSchema) any {
			for _, condition := range s.Status.Conditions {
				if condition.Type == flowcontrolv1.FlowSchemaConditionDangling {
					return string(condition.Status)
				}
			}
			return "?"
		}),
	},
	extend: func(b *builder) {
		b.rest.TableConvertor = byPrecedence{b.rest.TableConvertor}
		computing(defaultFlowSchemas)(b)
	},
}

// byPrecedence prints FlowSchemas in the order in which they are tried.
type byPrecedence struct{ rest.TableConvertor }

func (t byPrecedence) ConvertToTable(ctx context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	if list, ok := obj.(*flowcontrolv1.FlowSchemaList); ok {
		slices.SortStableFunc(list.Items, func(a, b flowSchema) int {
			return cmp.Compare(a.Spec.MatchingPrecedence, b.Spec.MatchingPrecedence)
		})
	}
	return t.TableConvertor.ConvertToTable(ctx, obj, options)
}

func defaultFlowSchemas(cluster object.Reader) (schemas []*flowSchema) {
	for _, known := range slices.Concat(bootstrap.MandatoryFlowSchemas, bootstrap.SuggestedFlowSchemas) {
		s := &flowSchema{ObjectMeta: flowDefault(cluster, known.Name), Spec: *known.Spec.DeepCopy()}
		const found = "This FlowSchema references the PriorityLevelConfiguration object named %q and it exists"
		s.Status.Conditions = []flowcontrolv1.FlowSchemaCondition{{
			Type:               flowcontrolv1.FlowSchemaConditionDangling,
			Status:             flowcontrolv1.ConditionFalse,
			LastTransitionTime: s.CreationTimestamp,
			Reason:             "Found",
			Message:            fmt.Sprintf(found, s.Spec.PriorityLevelConfiguration.Name),
		}}
		schemas = append(schemas, s)
	}
	return schemas
}

var priorityLevels = kind[priorityLevel]{
	clusterScoped: true, countsGenerations: true, validate: validate.PriorityLevel,
	defaults: func(level *priorityLevel) {
		if exempt := level.Spec.Exempt; exempt != nil {
			orDefault(&exempt.NominalConcurrencyShares, new(int32(0)))
			orDefault(&exempt.LendablePercent, new(int32(0)))
		}
		limited := level.Spec.Limited
		if limited == nil {
			return
		}
		orDefault(&limited.NominalConcurrencyShares, new(int32(30)))
		orDefault(&limited.LendablePercent, new(int32(0)))
		if queuing := limited.LimitResponse.Queuing; queuing != nil {
			orDefault(&queuing.Queues, 64)
			orDefault(&queuing.HandSize, 8)
			orDefault(&queuing.QueueLengthLimit, 50)
		}
	},
	columns: []column[priorityLevel]{
		col("Type", func(level *priorityLevel) any { return string(level.Spec.Type) }),
		col("NominalConcurrencyShares", func(level *priorityLevel) any {
			if level.Spec.Limited == nil {
				return "<none>"
			}
			return int64(*level.Spec.Limited.NominalConcurrencyShares)
		}),
		queuingColumn("Queues", func(q *flowcontrolv1.QueuingConfiguration) int32 { return q.Queues }),
		queuingColumn("HandSize", func(q *flowcontrolv1.QueuingConfiguration) int32 { return q.HandSize }),
		queuingColumn("QueueLengthLimit", func(q *flowcontrolv1.QueuingConfiguration) int32 {
			return q.QueueLengthLimit
		}),
		age[priorityLevel](),
	},
	extend: computing(defaultPriorityLevels),
}

func queuingColumn(name string, number func(*flowcontrolv1.QueuingConfiguration) int32) column[priorityLevel] {
	return col(name, func(level *priorityLevel) any {
		if limited := level.Spec.Limited; limited != nil && limited.LimitResponse.Queuing != nil {
			return int64(number(limited.LimitResponse.Queuing))
		}
		return "<none>"
	})
}

func defaultPriorityLevels(cluster object.Reader) (levels []*priorityLevel) {
	all := slices.Concat(bootstrap.MandatoryPriorityLevelConfigurations, bootstrap.SuggestedPriorityLevelConfigurations)
	for _, known := range all {
		meta := flowDefault(cluster, known.Name)
		levels = append(levels, &priorityLevel{ObjectMeta: meta, Spec: *known.Spec.DeepCopy()})
	}
	return levels
}

func flowDefault(cluster object.Reader, name string) metav1.ObjectMeta {
	meta := sinceStart(cluster, name)
	meta.Generation = 1
	meta.Annotations = map[string]string{flowcontrolv1.AutoUpdateAnnotationKey: "true"}
	return meta
}
