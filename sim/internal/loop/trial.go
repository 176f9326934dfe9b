package loop

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// maxPasses is how many of a scripted controller's passes a cluster remembers, and maxTrials of how many such controllers.
const maxPasses, maxTrials = 12, 16

// Trial is the test bench round one scripted controller. Its slices and map are never changed in place.
type Trial struct {
	// On lists the mishaps that strike at every chance.
	On []observe.Fault `json:"On,omitempty"`
	// Strikes are for Subject alone, and Chances counts those that each mishap has had there.
	Strikes []Strike              `json:"Strikes,omitempty"`
	Subject Key                   `json:"Subject,omitzero"`
	Chances map[observe.Fault]int `json:"Chances,omitempty"`
	// Alone keeps the controller from every key but Subject.
	Alone bool `json:"Alone,omitempty"`

	// Struck holds the mishaps that have just befallen a key. They spare its next chance, so that a sound controller gets on.
	Struck []Blow `json:"Struck,omitempty"`
	// Lag is what the last write for LagKey replaced, which is what a cache that is behind still holds.
	Lag    *Earlier `json:"Lag,omitempty"`
	LagKey Key      `json:"LagKey,omitzero"`

	Passes []*observe.Pass `json:"Passes,omitempty"`
}

// Strike is a mishap at its nth chance, from 1.
type Strike struct {
	Mishap observe.Fault `json:"Mishap"`
	Chance int           `json:"Chance"`
}

// Blow is a mishap that has befallen a key.
type Blow struct {
	Mishap observe.Fault `json:"Mishap"`
	Key    Key           `json:"Key"`
}

// Earlier is an object as it was. Was is nil if it did not exist.
type Earlier struct {
	Ref object.Ref     `json:"Ref"`
	Was *object.Object `json:"Was"`
}

// With returns the trial with one more pass.
func (t Trial) With(pass *observe.Pass) Trial {
	t.Passes = append(slices.Clone(t.Passes[max(0, len(t.Passes)+1-maxPasses):]), pass)
	return t
}

// Trial returns a scripted controller's test bench.
func (l *Loop) Trial(controller string) Trial { return l.trials[controller] }

// SetTrial replaces it.
func (l *Loop) SetTrial(controller string, trial Trial) {
	next := map[string]Trial{controller: trial}
	for _, name := range slices.Sorted(maps.Keys(l.trials)) {
		if name != controller && len(next) < maxTrials {
			next[name] = l.trials[name]
		}
	}
	l.trials = next
}

// SetFault implements [observe.Control].
func (l *Loop) SetFault(controller string, mishap observe.Fault, on bool) {
	trial := l.Trial(controller)
	if trial.On = slices.DeleteFunc(slices.Clone(trial.On), func(m observe.Fault) bool { return m == mishap }); on {
		trial.On = append(trial.On, mishap)
	}
	l.reconciles++ // It counts as activity, so that it is saved.
	l.SetTrial(controller, trial)
}

// Scripted is a learner's controller that is running.
type Scripted struct {
	For        schema.GroupResource
	Scope      string
	Pod        Key
	ConfigMaps []string
}

// Scripted returns those that are, by name.
func (l *Loop) Scripted() map[string]Scripted {
	found := map[string]Scripted{}
	for _, w := range l.workers {
		if w.Scripted {
			found[w.Name] = Scripted{w.For, w.scope, w.home, l.contextIn(&l.containers[w.home][w.container]).ConfigMaps()}
		}
	}
	return found
}

// Cluster returns the whole cluster, for the bench round a script. An operator has no use for it.
func (c *Context) Cluster() *Loop { return c.loop }
