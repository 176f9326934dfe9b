package lessons

import (
	"slices"

	"oplab/internal/lesson/play"
)

func (r *run) Accept(intent play.Intent) (start func(), err error) {
	if intent.Do == play.Continue && intent.Step == r.step().ID.Value && r.slowToGoOn() {
		leaving := r.progress
		leaving.Leaving = true
		return func() {
			if leaving.Leaving = false; r.progress == leaving {
				_ = r.Do(intent) // The next step's start is there, and nothing else can fail.
			}
		}, nil
	}
	r.accepting = true
	defer func() { r.accepting = false }()
	err = r.Do(intent)
	i := slices.IndexFunc(r.commands, func(c *command) bool { return c.unstarted })
	if i < 0 {
		return nil, err
	}
	c := r.commands[i]
	return func() {
		if c.unstarted && slices.Contains(r.commands, c) {
			r.resume(c)
			r.carryOn()
			r.judge()
		}
	}, err
}

// slowToGoOn reports whether the next step has work to do on the learner's own cluster.
func (r *run) slowToGoOn() bool {
	if r.index == len(r.lesson.Steps)-1 || !r.goesOnAsNew() {
		return false
	}
	next := r.lesson.forms[r.index+1][0]
	at, busy := r.cluster.Next()
	_, err := next.start()
	return err == nil && next.keepsCluster() && (!next.Setup.Empty() || busy && !at.After(r.cluster.Now()))
}
