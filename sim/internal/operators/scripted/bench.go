package scripted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/flight"
)

const (
	// A run's phase is over once the operator has changed nothing for quietTime. One that is failing or down
	// gets up to patience, which outlasts the kubelet's longest back-off.
	quietTime, patience = 15 * time.Second, 6 * time.Minute
	// maxChanging is how many passes of a phase may change something, and maxReconciles bounds those of all controllers.
	maxChanging, maxReconciles = 15, 5000
)

// bench is what every run of a shake starts from.
type bench struct {
	cluster           *loop.Loop
	operator, version string
	// sample is the object that each run creates, and subject its name.
	sample  *unstructured.Unstructured
	subject object.Ref
	// createOnly ends each run before the deletion.
	createOnly bool
}

func newBench(cluster *loop.Loop, name string) (bench, error) {
	running := cluster.Scripted()
	names := slices.Sorted(maps.Keys(running))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	operator, found := running[name]
	switch {
	case len(names) == 0:
		return bench{}, errors.New("no scripted operator is running; if you have just applied one, see whether its pod is ready")
	case !found && name != "":
		return bench{}, fmt.Errorf("%q is not a scripted operator that is running; name %s", words.Cut(name, maxWords), words.Or(names))
	case !found:
		return bench{}, fmt.Errorf("name the operator: %s", words.Or(names))
	}
	b := bench{cluster: cluster, operator: name}
	if mounted := scriptIn(cluster, operator.Pod.Namespace, operator.ConfigMaps); mounted != nil {
		b.version = mounted.ResourceVersion
	}
	models := cluster.List(operator.For, operator.Scope)
	if len(models) == 0 {
		return b, fmt.Errorf("there are no %s to take as a model; create one first", operator.For.Resource)
	}
	b.subject = models[0].Ref()
	for n := 1; b.subject.In(cluster) != nil; n++ {
		b.subject.Name = fmt.Sprint("shaken-", n)
	}
	b.sample = &unstructured.Unstructured{Object: maps.Clone(models[0].Fields())}
	delete(b.sample.Object, "status")
	b.sample.Object["metadata"] = map[string]any{"name": b.subject.Name}
	b.sample.SetNamespace(b.subject.Namespace)
	return b, nil
}

func (b bench) key() loop.Key { return loop.Key{Namespace: b.subject.Namespace, Name: b.subject.Name} }

// outcome is one run: the object's life from creation to deletion.
type outcome struct {
	plan    []loop.Strike
	problem string
	// made and status are what there was before the deletion: a count of each thing, and the status's fields.
	made, status string
	chances      map[observe.Fault]int
	passes       []*observe.Pass
	// deletedAt counts the passes before the deletion. It is -1 if the run did not get so far.
	deletedAt int
}

// run compares its outcome with the calm one, unless that is nil.
func (b bench) run(ctx context.Context, plan []loop.Strike, calm *outcome) (o outcome, err error) {
	o = outcome{plan: plan, deletedAt: -1}
	cluster := b.cluster.Fork()
	cluster.SetTrial(b.operator, loop.Trial{Strikes: plan, Subject: b.key(), Alone: true})
	admin, obj := cluster.As(apiserver.Admin, "shake"), b.sample.DeepCopy()
	if err := admin.Create(obj); err != nil {
		return o, err
	}
	if err := b.settle(ctx, cluster, &o); err != nil || o.problem != "" {
		return o, err
	}
	o.made, o.status = b.made(cluster), statusFields(b.subject.In(cluster))
	switch {
	case calm != nil && o.made != calm.made:
		o.problem = fmt.Sprintf("it made %s, where a calm run makes %s", o.made, calm.made)
		return o, nil
	case calm != nil && o.status != calm.status:
		o.problem = fmt.Sprintf("its status has %s, where a calm run's has %s", o.status, calm.status)
		return o, nil
	}
	if o.chances = cluster.Trial(b.operator).Chances; b.createOnly {
		return o, nil
	}
	o.deletedAt = len(o.passes)
	if err := admin.Delete(obj); err != nil {
		return o, err
	}
	if err := b.settle(ctx, cluster, &o); err != nil || o.problem != "" {
		return o, err
	}
	if left := b.made(cluster); b.subject.In(cluster) != nil {
		o.problem = "the deleted object never goes, because a finalizer stays on it"
	} else if left != nothing {
		o.problem = "the object has gone, and left " + left + " behind"
	}
	if o.problem == "" {
		o.chances = cluster.Trial(b.operator).Chances
	}
	return o, nil
}

// settle runs the cluster until the operator is done with the object, and notes it as a problem if it never is.
func (b bench) settle(ctx context.Context, cluster *loop.Loop, o *outcome) error {
	// up is when the operator was last found down, and so when its quiet time starts at the earliest.
	changed, up, changing, failure := cluster.Now(), cluster.Now(), 0, ""
	for range maxReconciles {
		next, busy := cluster.Next()
		if _, running := cluster.Scripted()[b.operator]; !running {
			up = next
		} else if failure == "" && (!busy || min(next.Sub(changed), next.Sub(up)) > quietTime) {
			return nil
		}
		if !busy || next.Sub(changed) > patience || ctx.Err() != nil {
			break
		}
		cluster.MoveClock(next)
		cluster.Step()
		passes := cluster.Trial(b.operator).Passes
		if len(passes) == 0 || len(o.passes) > 0 && passes[len(passes)-1] == o.passes[len(o.passes)-1] {
			continue
		}
		latest := passes[len(passes)-1]
		if o.passes, failure = append(o.passes, latest), latest.Failure; latest.Changes > 0 {
			changed, changing = cluster.Now(), changing+1
		}
		if failure == errCrashed.Error() {
			failure = "" // It is the pod that has to come back.
		}
		if changing > maxChanging {
			o.problem = cmp.Or(failure, loop.Restless)
			return nil
		}
	}
	o.problem = "it keeps failing: " + cmp.Or(failure, "its pod does not stay up")
	return context.Cause(ctx)
}

const nothing = "nothing"

// made counts what the operator has brought about for the object, inside the cluster and outside.
func (b bench) made(cluster *loop.Loop) string {
	counts := map[string]int{"booking": len(cluster.OutsideWorld().Keys(flight.Airline)) - len(b.cluster.OutsideWorld().Keys(flight.Airline))}
	for _, o := range cluster.Under("") {
		if origin := o.Origin; origin != nil && origin.Controller == b.operator && origin.For.Names(b.subject) && o.Ref().In(b.cluster) == nil {
			counts[o.Kind]++
		}
	}
	var things []string
	for _, thing := range slices.Sorted(maps.Keys(counts)) {
		if counts[thing] != 0 {
			things = append(things, words.Count(counts[thing], thing))
		}
	}
	return cmp.Or(words.And(things), nothing)
}

func statusFields(o *object.Object) string {
	status, _ := fieldsOf(o)["status"].(map[string]any)
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(status)), ", "), nothing)
}
