package sandbox

import (
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"oplab/sim/internal/sandbox/sh"
)

const (
	// maxLookahead limits the steps that [Sandbox.NextChange] takes. After that, the kubelet looks again.
	maxLookahead = 2000
	// minLookahead is enough steps to hear the questions that a loop asks of the world.
	minLookahead = 100
)

// NextChange returns when the kubelet must next look at the pod, if the cluster does not change before that.
// It returns zero if the pod will never have anything to report.
func (s *Sandbox) NextChange() time.Time {
	if s.state.Due().IsZero() {
		return time.Time{}
	}
	ahead := Open(&s.state, s.pod, s.world)
	defer func() { s.state.Volumes, s.state.Calls = ahead.state.Volumes, ahead.state.Calls }()
	seen := map[uint64]bool{}
	for !ahead.state.Due().IsZero() {
		ahead.step()
		if ahead.state.Changed || ahead.steps > maxLookahead {
			return ahead.state.Now
		}
		if ahead.steps > minLookahead {
			situation := fingerprint(&ahead.state)
			if seen[situation] {
				break
			}
			seen[situation] = true
		}
	}
	return time.Time{}
}

// fingerprint sums up all that can lead to a change in a pod's status, with times that are relative to the present.
// If a fingerprint comes up twice with no change between, the pod repeats itself for ever.
func fingerprint(state *State) uint64 {
	sum := fnv.New64a()
	add := func(values ...any) { _, _ = fmt.Fprintln(sum, values...) }
	addTime := func(at time.Time) {
		if !at.IsZero() {
			add(at.Sub(state.Now))
		}
	}
	addProcess := func(p *sh.Process) {
		add(p.State, p.Next, p.Status, p.Variables, p.Loops, p.Options, p.Folder, p.Signalled)
		addTime(wakeOf(p))
		if p.State == sh.Sleeping && p.TimesItself() {
			add(state.Now)
		}
	}
	// An endless loop cannot exit. It matters only if it writes files, and something that matters may read them.
	filesMatter := slices.ContainsFunc(state.Containers, mayActOnFiles)
	if filesMatter {
		add(state.Writes)
	}
	for i := range state.Containers {
		c := &state.Containers[i]
		if !c.Alive() {
			continue
		}
		if endless, writes := c.Main.Endless(); !endless || writes && filesMatter {
			addProcess(&c.Main)
		}
		addProcess(&c.Hook)
		addTime(c.Ends)
		for _, p := range c.Probes {
			add(p.Failures, p.Streak)
			addTime(p.due())
			if !p.due().IsZero() && p.TimesItself {
				add(state.Now)
			}
		}
	}
	return sum.Sum64()
}

// mayActOnFiles reports whether a change to a file may change a container's status.
func mayActOnFiles(c Container) bool {
	endless, _ := c.Main.Endless()
	// A process in its last command only waits for its exit.
	waits := c.Main.State == sh.Sleeping && !endless && !c.Main.InLastCommand()
	return c.Alive() && (waits || c.Hook.State == sh.Sleeping || len(c.Probes) > 0)
}
