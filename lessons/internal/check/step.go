package check

import (
	"fmt"
	"slices"
	"strings"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/engine/command"
	"oplab/sim"
)

// stepChecker checks one variant of one step.
type stepChecker struct {
	*checker
	step *engine.Variant
}

func (c stepChecker) check() {
	if c.step.HasTask() {
		c.try("doing nothing", doNothing, c.checkUntouched)
	}
	c.try("the solution", solveWith(c.step.Solution), c.checkSolved)
	for _, script := range c.step.Alternatives {
		c.try(fmt.Sprint("the alternative on line ", script.Line), solveWith(script), func(d engine.Driver) {
			if !d.Passed() || d.Progress().Solution.Outcome != play.Passed {
				c.fail(script.Line, "this alternative does not finish the step\n%s", reportTail(d))
			}
		})
	}
	for _, script := range c.step.Mistakes {
		c.try(fmt.Sprint("the mistake on line ", script.Line), solveWith(script), func(d engine.Driver) {
			if d.Passed() {
				c.fail(script.Line, "this mistake finishes the step")
			}
		})
	}
	c.checkLearnerCanSolve()
	c.checkSwitches()
	c.checkActivity()
	c.checkShownCommands()
}

// try starts a run at the known start, calls act, lets the cluster settle, and then calls verify.
func (c stepChecker) try(title string, act, verify func(engine.Driver)) {
	d, err := engine.NewDriver(c.lesson, c.step)
	if err != nil {
		c.errs.Add(err)
		return
	}
	defer d.Close()
	act(d)
	d.Settle()
	if c.transcript != nil {
		c.log(title, d.Report()+listNotSimulated(d.Cluster()))
	}
	verify(d)
	c.seen.add(d.Cluster())
}

// listNotSimulated returns a line for each part of a stored object that the lab does not act on. It leaves out the
// objects that came with the cluster.
func listNotSimulated(cluster *sim.Cluster) string {
	var view observe.View
	cluster.Inspect(func(c observe.Cluster) { view = c.View() })
	var lines []string
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			if view.IsDefault(o) {
				continue
			}
			for _, sentence := range view.NotSimulated(o) {
				lines = append(lines, fmt.Sprintf("Not fully simulated: %s. %s\n", o.Ref(), sentence))
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "") // A kind with two versions lists its objects twice.
}

func doNothing(engine.Driver) {}

func solveWith(script play.Script) func(engine.Driver) {
	return func(d engine.Driver) { d.Solve(script) }
}

// name returns STEP or STEP/CASE.
func (c stepChecker) name() string {
	return strings.TrimSuffix(c.step.ID.Value+"/"+c.step.CaseID(), "/")
}

func (c stepChecker) fail(line int, format string, args ...any) {
	c.errs.Errorf(line, "%s: %s", c.name(), fmt.Sprintf(format, args...))
}

func (c stepChecker) log(title, text string) {
	if c.transcript != nil {
		// A transcript that cannot be written does not make the lesson wrong.
		_, _ = fmt.Fprintf(c.transcript, "== %s: %s\n%s", c.name(), title, text)
	}
}

func reportTail(d engine.Driver) string { return command.Tail(d.Report()) }

func outputTail(result *play.Result) string { return command.Tail(engine.Transcript(result)) }

func (c stepChecker) checkUntouched(d engine.Driver) {
	if d.Passed() {
		c.fail(c.step.ID.Line, "the step is finished before the learner does anything")
	}
	for i, goal := range c.step.Goals {
		if c.lesson.IsExam() && d.Progress().Goals[i].Met {
			c.fail(goal.Say.Line, `doing nothing earns this mark; put it after the others, with "then: true"`)
		}
	}
}

func (c stepChecker) checkSolved(d engine.Driver) {
	p := d.Progress()
	if !d.Passed() || p.Solution != nil && p.Solution.Outcome != play.Passed {
		line := max(c.step.ID.Line, c.step.Solution.Line)
		c.fail(line, "the solution does not finish the step\n%s", reportTail(d))
		return
	}
	for i, goal := range c.step.Goals {
		if goal.Asks() {
			c.checkLookup(goal, p.Goals[i])
		}
	}
	for i := range c.step.Buttons {
		c.checkButton(d, i)
	}
}

// checkLookup checks that a learner could read the answer to a question in the output of its look-up.
func (c stepChecker) checkLookup(goal play.Goal, state play.GoalState) {
	if !strings.Contains(strings.ToLower(state.Lookup.Printed()), engine.NormalizeAnswer(state.Reply)) {
		const format = "the answer is %q, which the look-up does not print\n%s"
		c.fail(goal.Lookup.Line, format, state.Reply, outputTail(state.Lookup))
	}
}

// checkButton checks the result of the button at an index. solved is a run in which the solution has been played.
func (c stepChecker) checkButton(solved engine.Driver, index int) {
	button := c.step.Buttons[index]
	id := button.ID.Value
	results := solved.Progress().Results
	if results[id] == nil && button.Optional {
		solved.Press(button)
		solved.Settle()
		c.log("the button "+id, engine.Transcript(results[id]))
	}
	if results[id] != nil {
		c.checkOutcome(button.Run, button.Fails, results[id])
		return
	}
	// The step's solution is a script, so no button was pressed. A learner would press them in order.
	pressInOrder := func(d engine.Driver) {
		d.SolveActivity()
		for _, b := range c.step.Buttons[:index+1] {
			d.Press(b)
		}
	}
	c.try("the button "+id, pressInOrder, func(d engine.Driver) {
		c.checkOutcome(button.Run, button.Fails, d.Progress().Results[id])
	})
}

func (c stepChecker) checkOutcome(script play.Script, shouldFail bool, result *play.Result) {
	switch {
	case !result.Ended():
		c.fail(script.Line, "this line never ends")
	case shouldFail && result.Outcome == play.Passed:
		c.fail(script.Line, "this line is meant to fail, but it ran")
	case !shouldFail && result.Outcome != play.Passed:
		c.fail(script.Line, "this line fails; if it is meant to, add \"fails: true\"\n%s", outputTail(result))
	}
}

// checkLearnerCanSolve reports a step whose solution does something that the learner has no way to do.
// In a step with no lab, cards, buttons or switches, a learner can only delete pods on the board.
func (c stepChecker) checkLearnerCanSolve() {
	step := c.step
	hasActivity := step.Lab != nil || step.Order != nil || step.Predict != nil || step.Control != nil
	hasControls := len(step.Buttons) > 0 || len(step.Switches) > 0 || step.Board.Nodes
	needsMore := !step.Solution.Empty() && !strings.Contains(step.Solution.Value, "kubectl delete")
	if needsMore && !hasActivity && !hasControls {
		c.fail(step.ID.Line, `the learner has no way to do this; add "lab: {}", a button or a switch`)
	}
}
