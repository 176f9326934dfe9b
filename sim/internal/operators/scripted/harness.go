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
	"oplab/sim/internal/faults"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/flight"
)

// A run has two phases: one after the object is created, and one after it is deleted.
const (
	// A phase is over when the operator has changed nothing for quietTime.
	quietTime = 15 * time.Second
	// An operator that is failing or not running gets recoveryTime, which is more than the kubelet's longest back-off.
	recoveryTime = 6 * time.Minute
	// maxChangingPasses is how many of the operator's passes may change something in one phase.
	maxChangingPasses = 15
	// maxReconciles limits the reconciles of all controllers in one phase.
	maxReconciles = 5000
)

// harness runs one operator through the life of one object, again and again, each time on a new fork of a cluster.
type harness struct {
	cluster  *loop.Loop
	operator string
	// scriptVersion is the resourceVersion of the script's ConfigMap.
	scriptVersion string
	// sample is the object that each run creates, and subject names that object.
	sample  *unstructured.Unstructured
	subject object.Ref
	// createOnly ends each run before the object is deleted.
	createOnly bool
}

// newHarness returns a harness for a running operator. The name may be empty if only one is running.
func newHarness(cluster *loop.Loop, name string) (harness, error) {
	running := cluster.ScriptedControllers()
	name, err := chooseOperator(slices.Sorted(maps.Keys(running)), name)
	if err != nil {
		return harness{}, err
	}
	operator := running[name]
	models := cluster.List(operator.For, operator.Scope)
	if len(models) == 0 {
		return harness{}, fmt.Errorf("there are no %s to take as a model; create one first", operator.For.Resource)
	}

	h := harness{cluster: cluster, operator: name}
	if mounted := scriptIn(cluster, operator.Pod.Namespace, operator.ConfigMaps); mounted != nil {
		h.scriptVersion = mounted.ResourceVersion
	}
	// The sample is a copy of an existing object, with an unused name and no status.
	h.subject = models[0].Ref()
	for n := 1; h.subject.In(cluster) != nil; n++ {
		h.subject.Name = fmt.Sprint("shaken-", n)
	}
	h.sample = &unstructured.Unstructured{Object: maps.Clone(models[0].Fields())}
	delete(h.sample.Object, "status")
	h.sample.Object["metadata"] = map[string]any{"name": h.subject.Name}
	h.sample.SetNamespace(h.subject.Namespace)
	return h, nil
}

func chooseOperator(running []string, name string) (string, error) {
	switch {
	case len(running) == 0:
		return "", errors.New(
			"no scripted operator is running; if you have just applied one, see whether its pod is ready")
	case slices.Contains(running, name):
		return name, nil
	case name != "":
		const format = "%q is not a scripted operator that is running; name %s"
		return "", fmt.Errorf(format, words.Cut(name, maxDialText), words.Or(running))
	case len(running) > 1:
		return "", fmt.Errorf("name the operator: %s", words.Or(running))
	}
	return running[0], nil
}

func (h harness) key() loop.Key {
	return loop.Key{Namespace: h.subject.Namespace, Name: h.subject.Name}
}

// outcome is the result of one run.
type outcome struct {
	plan faults.Plan
	// problem says why the run failed. It is empty if the run passed.
	problem string
	// created counts what the operator had created before the deletion, and status lists the fields of the status then.
	created, status string
	// opportunities counts the opportunities that each fault had in the phases that passed.
	opportunities map[observe.Fault]int
	passes        []*observe.Pass
	// deletedAt counts the passes before the deletion. It is -1 if the run ended before the deletion.
	deletedAt int
}

// run creates the sample and deletes it again, while it injects the faults of a plan.
// The result must match the baseline, which is a run without faults. The baseline may be nil.
func (h harness) run(ctx context.Context, plan faults.Plan, baseline *outcome) (outcome, error) {
	o := outcome{plan: plan, deletedAt: -1}
	cluster := h.cluster.Fork()
	cluster.SetInjector(h.operator, faults.Injector{Plan: plan, Target: h.key(), OnlyTarget: true})
	admin := cluster.As(apiserver.Admin, "shake")
	obj := h.sample.DeepCopy()

	if err := admin.Create(obj); err != nil {
		return o, err
	}
	if err := h.settle(ctx, cluster, &o); err != nil || o.problem != "" {
		return o, err
	}
	o.created = h.created(cluster)
	o.status = statusFields(h.subject.In(cluster))
	switch {
	case baseline != nil && o.created != baseline.created:
		o.problem = fmt.Sprintf("it made %s, where a calm run makes %s", o.created, baseline.created)
		return o, nil
	case baseline != nil && o.status != baseline.status:
		o.problem = fmt.Sprintf("its status has %s, where a calm run's has %s", o.status, baseline.status)
		return o, nil
	}
	o.opportunities = cluster.Injector(h.operator).Opportunities
	if h.createOnly {
		return o, nil
	}

	o.deletedAt = len(o.passes)
	if err := admin.Delete(obj); err != nil {
		return o, err
	}
	if err := h.settle(ctx, cluster, &o); err != nil || o.problem != "" {
		return o, err
	}
	switch left := h.created(cluster); {
	case h.subject.In(cluster) != nil:
		o.problem = "the deleted object never goes, because a finalizer stays on it"
	case left != nothing:
		o.problem = "the object has gone, and left " + left + " behind"
	default:
		o.opportunities = cluster.Injector(h.operator).Opportunities
	}
	return o, nil
}

// settle runs the cluster until the operator has finished with the object, and adds the operator's passes to o.
// If the operator never finishes, settle sets o.problem. It returns an error only if ctx has ended.
func (h harness) settle(ctx context.Context, cluster *loop.Loop, o *outcome) error {
	// The quiet time starts after the operator's last change, and after the last moment at which it was not running.
	lastChange, lastDown := cluster.Now(), cluster.Now()
	changingPasses := 0
	failure := ""
	for range maxReconciles {
		next, busy := cluster.Next()
		quiet := !busy || min(next.Sub(lastChange), next.Sub(lastDown)) > quietTime
		if _, running := cluster.ScriptedControllers()[h.operator]; !running {
			lastDown = next
		} else if failure == "" && quiet {
			return nil
		}
		if !busy || next.Sub(lastChange) > recoveryTime || ctx.Err() != nil {
			break
		}
		cluster.MoveClock(next)
		cluster.Step()

		latest := lastPass(cluster.Injector(h.operator).Passes)
		if latest == nil || latest == lastPass(o.passes) {
			continue // The step ran another controller.
		}
		o.passes = append(o.passes, latest)
		if latest.Changes > 0 {
			lastChange = cluster.Now()
			changingPasses++
		}
		failure = latest.Failure
		if failure == faults.ErrCrashed.Error() {
			failure = "" // An injected crash is not the script's failure. The pod only has to restart.
		}
		if changingPasses > maxChangingPasses {
			o.problem = cmp.Or(failure, loop.NeverSettles)
			return nil
		}
	}
	o.problem = "it keeps failing: " + cmp.Or(failure, "its pod does not stay up")
	return context.Cause(ctx)
}

func lastPass(passes []*observe.Pass) *observe.Pass {
	if len(passes) == 0 {
		return nil
	}
	return passes[len(passes)-1]
}

const nothing = "nothing"

// created counts the objects and the bookings that the operator has created for the subject, as in "1 Pod".
func (h harness) created(fork *loop.Loop) string {
	counts := map[string]int{"booking": countBookings(fork) - countBookings(h.cluster)}
	for _, o := range fork.Under("") {
		forSubject := o.Origin != nil && o.Origin.Controller == h.operator && o.Origin.For.Names(h.subject)
		if forSubject && o.Ref().In(h.cluster) == nil {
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

func countBookings(cluster *loop.Loop) int { return len(cluster.OutsideWorld().Keys(flight.Airline)) }

// statusFields lists the names of the fields in an object's status.
func statusFields(o *object.Object) string {
	status, _ := fieldsOf(o)["status"].(map[string]any)
	return cmp.Or(strings.Join(slices.Sorted(maps.Keys(status)), ", "), nothing)
}
