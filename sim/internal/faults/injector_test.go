package faults

import (
	"fmt"
	"testing"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

var (
	target = object.Key{Namespace: "default", Name: "target"}
	other  = object.Key{Namespace: "default", Name: "other"}
)

// injections offers a fault four opportunities. The result has an x for each injection, and a dot for the others.
func injections(in *Injector, fault observe.Fault, key object.Key) (pattern string) {
	for range 4 {
		if in.Inject(fault, key) {
			pattern += "x"
		} else {
			pattern += "."
		}
	}
	return pattern
}

func TestWhenAFaultIsInjected(t *testing.T) {
	enabled := Injector{Enabled: []observe.Fault{observe.Conflict, observe.Crash}}
	planned := Injector{Target: target, Plan: Plan{{observe.Crash, 3}, {observe.Conflict, 1}, {observe.Conflict, 2}}}
	for _, test := range []struct {
		name     string
		injector Injector
		fault    observe.Fault
		key      object.Key
		want     string
	}{
		{"the zero value injects nothing", Injector{}, observe.Crash, target, "...."},
		{"an enabled fault skips every second opportunity", enabled, observe.Conflict, other, "x.x."},
		{"an enabled crash skips none", enabled, observe.Crash, other, "xxxx"},
		{"other faults stay off", enabled, observe.Duplicate, other, "...."},
		{"a planned fault waits for its opportunity", planned, observe.Crash, target, "..x."},
		{"a skipped opportunity is not counted", planned, observe.Conflict, target, "x.x."},
		{"a plan applies only to its target", planned, observe.Crash, other, "...."},
	} {
		if got := injections(&test.injector, test.fault, test.key); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestACopyOfAnInjectorIsIndependent(t *testing.T) {
	original := Injector{Target: target}
	original.SetEnabled(observe.Conflict, true)
	original.Inject(observe.Conflict, target)
	before := fmt.Sprint(original)

	fork := original
	injections(&fork, observe.Conflict, target)
	fork.SetEnabled(observe.Conflict, false)
	if after := fmt.Sprint(original); after != before || len(fork.Enabled) > 0 {
		t.Errorf("the original changed from %s to %s, and the copy has %v enabled", before, after, fork.Enabled)
	}
}

func TestAStaleReadFollowsAWriteForTheSameKey(t *testing.T) {
	var in Injector
	old := &OldVersion{Ref: object.Ref{Name: "child"}}
	in.RecordWrite(target, old)
	if in.Replaced != nil {
		t.Error("a write was remembered although no fault can be injected")
	}
	in.SetEnabled(observe.StaleRead, true)
	in.RecordWrite(target, old)
	if in.InjectStaleRead(other) != nil {
		t.Error("another key had a stale read")
	}
	if in.InjectStaleRead(target) != old {
		t.Error("the next reconcile did not read the old version")
	}
	for range 2 {
		if in.InjectStaleRead(target) != nil {
			t.Error("the cache stayed stale")
		}
	}
}

func TestWhatIsRememberedIsLimited(t *testing.T) {
	in := Injector{Enabled: []observe.Fault{observe.Duplicate}}
	var all Injectors
	for i := range 100 {
		name := fmt.Sprint(i)
		in.Inject(observe.Duplicate, object.Key{Name: name})
		in.RecordPass(&observe.Pass{Changes: i})
		all = all.With(name, in)
	}
	latest := all["99"]
	if len(all) != maxInjectors || len(latest.Recent) != maxRecent || len(latest.Passes) != maxPasses {
		t.Fatalf("got %d injectors, %d injections and %d passes", len(all), len(latest.Recent), len(latest.Passes))
	}
	if latest.Passes[maxPasses-1].Changes != 99 {
		t.Error("the newest pass is not the last")
	}
}
