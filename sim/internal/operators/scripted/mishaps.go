package scripted

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/loop"
)

var errCrashed = errors.New("it was killed between two writes")

var mishapTexts = map[observe.Fault]string{
	observe.Crash:     "The process is killed before its next write",
	observe.StaleRead: "The cache does not have the last write yet",
	observe.Conflict:  "Someone else changes the object first",
	observe.Duplicate: "The same event arrives again",
}

// maxStruck bounds what a trial remembers of keys that may have gone.
const maxStruck = 64

// strikes is asked at each chance that a mishap has, and reports whether it takes it.
func (p *pass) strikes(mishap observe.Fault) bool {
	t, blow := &p.trial, loop.Blow{Mishap: mishap, Key: p.key}
	if i := slices.Index(t.Struck, blow); i >= 0 {
		t.Struck = slices.Delete(slices.Clone(t.Struck), i, i+1)
		return false
	}
	planned := false
	if p.key == t.Subject {
		t.Chances = maps.Collect(maps.All(t.Chances))
		t.Chances[mishap]++
		planned = slices.Contains(t.Strikes, loop.Strike{Mishap: mishap, Chance: t.Chances[mishap]})
	}
	if !planned && !slices.Contains(t.On, mishap) {
		return false
	}
	if mishap != observe.Crash { // That one comes after a write, so the controller gets on anyway.
		t.Struck = append(slices.Clone(t.Struck[max(0, len(t.Struck)+1-maxStruck):]), blow)
	}
	*p.note("") = observe.Call{Fault: mishap, Text: mishapTexts[mishap]}
	return true
}

func (p *pass) begin() {
	if lag := p.trial.Lag; lag != nil && p.trial.LagKey == p.key {
		if p.trial.Lag = nil; p.strikes(observe.StaleRead) {
			p.stale, p.result.Again = lag, true // When the cache catches up, that is an event.
		}
	}
}

func (p *pass) beforeWrite() error {
	if p.Changes == 0 || !p.strikes(observe.Crash) {
		return nil
	}
	p.crashed = true
	p.c.Exit(exitKilled, errCrashed.Error())
	return errCrashed
}

// interfere really changes the object, so that the conflict is the API server's own.
func (p *pass) interfere(ref object.Ref) {
	cluster := p.c.Cluster()
	if o := ref.In(cluster); o != nil && p.strikes(observe.Conflict) {
		touched := map[string]string{"oplab.example/touched": fmt.Sprint(cluster.Revision)}
		_ = cluster.As(apiserver.Admin, "someone-else").PatchMetadata(o, "annotations", touched) // If a webhook refuses this, it refuses the script too.
	}
}

func (p *pass) end(err error) {
	testing := len(p.trial.On) > 0 || p.key == p.trial.Subject
	if p.lag != nil && testing && !p.crashed { // A new process lists everything afresh.
		p.trial.Lag, p.trial.LagKey = p.lag, p.key
	}
	if err == nil && p.strikes(observe.Duplicate) {
		p.result.Again = true
	}
}
