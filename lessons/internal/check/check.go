package check

import (
	"errors"
	"io"

	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/engine/command"
	"oplab/lessons/internal/load"
)

// Lesson checks a lesson or an exam. Its error lists every failure, each as FILE:LINE: MESSAGE.
// If transcript is not nil, it gets every command that is run and its output.
func Lesson(l *engine.Lesson, transcript io.Writer) error {
	c := &checker{lesson: l, errs: &load.ErrorList{Path: l.Path}, seen: newInventory(), transcript: transcript}
	played := c.playEachStep()
	if c.errs.Err() == nil && !l.IsExam() {
		c.playThrough()
	}
	// A misspelt name comes first, because it is often the cause of the other failures.
	return errors.Join(checkNames(l, played, c.seen), c.errs.Err())
}

// checker holds the state of one lesson's check.
type checker struct {
	lesson     *engine.Lesson
	errs       *load.ErrorList
	seen       *inventory
	transcript io.Writer
}

// playEachStep checks each variant from its known start. It returns the variants that could be started.
func (c *checker) playEachStep() (played []*engine.Variant) {
	for _, variants := range c.lesson.Variants {
		playedBeforeStep := len(played)
		for _, v := range variants {
			start, err := v.Start()
			if err == nil {
				c.seen.add(start.Cluster.Fork())
				stepChecker{checker: c, step: v}.check()
				played = append(played, v)
				continue
			}
			// If the previous step's solution is the cause, that step's own check has already reported it.
			if c.errs.Err() == nil || errors.As(err, new(engine.SetupError)) {
				c.errs.Add(err)
			}
			if !c.lesson.IsExam() {
				return played[:playedBeforeStep] // The later steps are built on this one.
			}
		}
	}
	return played
}

// playThrough solves the steps in turn on one cluster, as a learner who presses Continue does.
func (c *checker) playThrough() {
	d, err := engine.NewDriver(c.lesson, c.lesson.Draw(0))
	if err != nil {
		c.errs.Add(err)
		return
	}
	defer d.Close()
	for more := true; more; more = d.Continue() {
		step := d.Variant()
		d.Settle()
		if d.Progress().Done && step.HasTask() {
			const format = `%s: after Continue, the step is finished before the learner does anything; ` +
				`try "fresh: true"`
			c.errs.Errorf(step.ID.Line, format, step.ID.Value)
		}
		d.SolveFromHere()
		d.Settle()
		if !d.Progress().Done {
			const format = "%s: after Continue, the solution does not finish the step\n%s"
			c.errs.Errorf(step.ID.Line, format, step.ID.Value, command.Tail(d.Report()))
		}
	}
}
