package faults

import (
	"maps"
	"slices"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

const (
	// maxPasses is how many reconciles an injector remembers.
	maxPasses = 12
	// maxRecent limits [Injector.Recent], because an object may be deleted before its next opportunity comes.
	maxRecent = 64
	// maxInjectors is how many controllers of one cluster can have an injector.
	maxInjectors = 16
)

// Injector holds the faults to inject into one scripted controller, and that controller's latest reconciles.
// The zero value injects nothing. Its slices and its map are never changed in place, so a copy is independent.
type Injector struct {
	// Enabled lists the faults that are injected for every key, whenever possible.
	Enabled []observe.Fault `json:"On,omitempty"`
	// Plan applies only to the key Target. Opportunities counts the opportunities that each fault has had for Target.
	Plan          Plan                  `json:"Strikes,omitempty"`
	Target        object.Key            `json:"Subject,omitzero"`
	Opportunities map[observe.Fault]int `json:"Chances,omitempty"`
	// OnlyTarget makes the controller ignore every other key.
	OnlyTarget bool `json:"Alone,omitempty"`

	// Recent holds the faults that have just been injected. Each skips its next opportunity for the same key,
	// so that a correct controller can make progress.
	Recent []Injection `json:"Struck,omitempty"`
	// Replaced is what the last write for the key ReplacedFor has replaced. A stale cache would still hold it.
	Replaced    *OldVersion `json:"Lag,omitempty"`
	ReplacedFor object.Key  `json:"LagKey,omitzero"`

	// Passes holds the latest reconciles, oldest first.
	Passes []*observe.Pass `json:"Passes,omitempty"`
}

// Injection is a fault that was injected while a key was being reconciled.
type Injection struct {
	Fault observe.Fault `json:"Mishap"`
	Key   object.Key    `json:"Key"`
}

// OldVersion is an object as it was before a write.
type OldVersion struct {
	Ref object.Ref `json:"Ref"`
	// Object is nil if the write created the object.
	Object *object.Object `json:"Was"`
}

// SetEnabled turns a fault on or off for every key.
func (in *Injector) SetEnabled(fault observe.Fault, on bool) {
	in.Enabled = slices.DeleteFunc(slices.Clone(in.Enabled), func(f observe.Fault) bool { return f == fault })
	if on {
		in.Enabled = append(in.Enabled, fault)
	}
}

// Ignores reports whether the controller must not reconcile a key.
func (in *Injector) Ignores(key object.Key) bool { return in.OnlyTarget && key != in.Target }

// Inject reports whether a fault must happen now. Call it exactly once at each opportunity, because it counts them.
func (in *Injector) Inject(fault observe.Fault, key object.Key) bool {
	injection := Injection{Fault: fault, Key: key}
	if i := slices.Index(in.Recent, injection); i >= 0 {
		in.Recent = slices.Delete(slices.Clone(in.Recent), i, i+1)
		return false
	}
	planned := false
	if key == in.Target {
		in.Opportunities = maps.Collect(maps.All(in.Opportunities))
		in.Opportunities[fault]++
		planned = slices.Contains(in.Plan, Planned{Fault: fault, Opportunity: in.Opportunities[fault]})
	}
	if !planned && !slices.Contains(in.Enabled, fault) {
		return false
	}
	// A crash always comes after a write, so the controller makes progress even if it crashes every time.
	if fault != observe.Crash {
		in.Recent = appendLimited(in.Recent, injection, maxRecent)
	}
	return true
}

// RecordWrite remembers what the last write of a reconcile replaced, so that the next reconcile can have a stale read.
// It does nothing if no fault can be injected for the key.
func (in *Injector) RecordWrite(key object.Key, replaced *OldVersion) {
	if len(in.Enabled) > 0 || key == in.Target {
		in.Replaced = replaced
		in.ReplacedFor = key
	}
}

// InjectStaleRead is called when a reconcile starts. It returns the old version that the reconcile must read in place
// of the stored object, or nil. Each write that was given to [Injector.RecordWrite] is one opportunity.
func (in *Injector) InjectStaleRead(key object.Key) *OldVersion {
	replaced := in.Replaced
	if replaced == nil || in.ReplacedFor != key {
		return nil
	}
	in.Replaced = nil
	if !in.Inject(observe.StaleRead, key) {
		return nil
	}
	return replaced
}

// RecordPass remembers a finished reconcile, and forgets the oldest if there are too many.
func (in *Injector) RecordPass(pass *observe.Pass) {
	in.Passes = appendLimited(in.Passes, pass, maxPasses)
}

// appendLimited returns a new slice that ends with item, and has at most limit items.
func appendLimited[E any](items []E, item E, limit int) []E {
	latest := items[max(0, len(items)+1-limit):]
	return append(slices.Clone(latest), item)
}

// Injectors holds a cluster's injectors by the names of their controllers. It is never changed in place.
type Injectors map[string]Injector

// With returns a copy in which a controller has the given injector.
// If there are too many injectors, it drops the others whose names sort last.
func (all Injectors) With(controller string, injector Injector) Injectors {
	next := Injectors{controller: injector}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if name != controller && len(next) < maxInjectors {
			next[name] = all[name]
		}
	}
	return next
}
