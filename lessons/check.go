package lessons

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

// CheckOptions tune [Course.Check].
type CheckOptions struct {
	// Seed fixes the clusters' chance: generated names, and the scheduler's choices. Learners start from seed 0.
	Seed uint64
	// Progress, if set, gets a line for each lesson. Transcript, if set, gets all that is run, and what it prints.
	Progress, Transcript io.Writer
}

// Check plays each step of the lessons that were read last, in each case that it can draw, with right answers and wrong ones.
// Its error lists every failure, each as FILE:LINE: MESSAGE.
func (c *Course) Check(options CheckOptions) error {
	var errs []error
	for _, l := range c.own {
		err := l.check(options)
		if errs = append(errs, err); options.Progress != nil {
			_, err = fmt.Fprintf(options.Progress, "%s %s (%s)\n",
				map[bool]string{true: "ok  ", false: "FAIL"}[err == nil], strings.TrimPrefix(l.ID, "_"), words.Count(len(l.Steps), "step"))
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (l *lesson) check(options CheckOptions) error {
	if options.Seed != 0 {
		l = l.startingFrom(newClusters(options.Seed))
	}
	f, seen := &file{name: l.path}, newInventory()
	played := f.playEach(l, seen, options.Transcript)
	if f.err() == nil && l.ID != play.ExamID {
		f.playThrough(l)
	}
	// A misspelt name comes first, since it is often the cause of the other failures.
	return errors.Join(checkNames(l, played, seen), f.err())
}

// playEach checks each form from its known start. It returns how many of the steps could be played.
func (f *file) playEach(l *lesson, seen *inventory, transcript io.Writer) (played int) {
	for index, forms := range l.forms {
		for _, form := range forms {
			start, err := form.start()
			if err != nil {
				if len(f.mistakes) == 0 || strings.Contains(err.Error(), "the set-up exited") {
					f.mistakes = append(f.mistakes, err)
				}
				if l.ID != play.ExamID {
					return index // The later steps start from this one.
				}
				continue
			}
			seen.add(start.cluster.Fork())
			(&trial{file: f, lesson: l, index: index, form: form, seen: seen, transcript: transcript}).run()
		}
	}
	return len(l.forms)
}

// trial checks one form of one step.
type trial struct {
	*file
	*form
	lesson     *lesson
	index      int
	seen       *inventory
	transcript io.Writer
}

func (t *trial) fail(line int, format string, args ...any) {
	t.complain(line, "%s: %s", t.name(), fmt.Sprintf(format, args...))
}

func (t *trial) name() string { return strings.TrimSuffix(t.ID.Value+"/"+t.caseID(), "/") }

// attempt does something from the known start, lets the cluster settle, and hands over the run.
func (t *trial) attempt(title string, do, then func(*run)) {
	r := newRun(t.lesson)
	defer r.Close()
	_ = r.openForm(t.index, t.form) // Its start has been built.
	do(r)
	r.carryOn()
	r.settle()
	t.note(title, account(r))
	then(r)
	t.seen.add(r.cluster)
}

func (t *trial) note(title, text string) {
	if t.transcript != nil {
		_, _ = fmt.Fprintf(t.transcript, "== %s: %s\n%s", t.name(), title, text) // Progress reports a writer that has failed.
	}
}

func (t *trial) run() {
	if t.HasTask() {
		t.attempt("doing nothing", func(*run) {}, t.checkUntouched)
	}
	t.attempt("the solution", func(r *run) { r.solve(t.Solution) }, t.checkSolved)
	for _, line := range t.Alternatives {
		t.attempt(fmt.Sprint("the alternative on line ", line.Line), func(r *run) { r.solve(line) }, func(r *run) {
			if !r.passed() || r.progress.Solution.Outcome != play.Passed {
				t.fail(line.Line, "this alternative does not finish the step\n%s", tail(account(r)))
			}
		})
	}
	for _, line := range t.Mistakes {
		t.attempt(fmt.Sprint("the mistake on line ", line.Line), func(r *run) { r.solve(line) }, func(r *run) {
			if r.passed() {
				t.fail(line.Line, "this mistake finishes the step")
			}
		})
	}
	t.checkMeans()
	t.checkSwitches()
	t.checkActivity()
	t.checkShown()
}

// passed is what the learner would be told: at once in a lesson, and at the end in an exam.
func (r *run) passed() bool {
	if r.lesson.ID == play.ExamID {
		r.mark()
		return allMet(r.progress.Goals)
	}
	return r.progress.Done
}

func (t *trial) checkUntouched(r *run) {
	if r.passed() {
		t.fail(t.ID.Line, "the step is finished before the learner does anything")
	}
	for i, goal := range t.Goals {
		if t.lesson.ID == play.ExamID && r.progress.Goals[i].Met {
			t.fail(goal.Say.Line, `doing nothing earns this mark; put it after the others, with "then: true"`)
		}
	}
}

func (t *trial) checkSolved(r *run) {
	p := r.progress
	if !r.passed() || p.Solution != nil && p.Solution.Outcome != play.Passed {
		t.fail(max(t.ID.Line, t.Solution.Line), "the solution does not finish the step\n%s", tail(account(r)))
		return
	}
	for i, goal := range t.Goals {
		if state := p.Goals[i]; goal.Asks() && !strings.Contains(strings.ToLower(state.Lookup.Printed()), plainAnswer(state.Reply)) {
			t.fail(goal.Lookup.Line, "the answer is %q, which the look-up does not print\n%s", state.Reply, tail(typescript(state.Lookup)))
		}
	}
	for _, button := range t.Buttons {
		id := button.ID.Value
		if p.Results[id] == nil && button.Optional {
			r.planButton(button)
			r.carryOn()
			r.settle()
			t.note("the button "+id, typescript(p.Results[id]))
		}
		if p.Results[id] == nil {
			t.attempt("the button "+id, func(r *run) { r.solveActivity(); r.planButtonsTo(id) }, func(r *run) { t.checkOutcome(button.Run, button.Fails, r.progress.Results[id]) })
		} else {
			t.checkOutcome(button.Run, button.Fails, p.Results[id])
		}
	}
}

// planButtonsTo presses the step's buttons in turn, as far as one of them.
func (r *run) planButtonsTo(id string) {
	for _, button := range r.step().Buttons {
		if r.planButton(button); button.ID.Value == id {
			return
		}
	}
}

func (t *trial) checkOutcome(line play.Script, fails bool, result *play.Result) {
	switch {
	case !result.Ended():
		t.fail(line.Line, "this line never ends")
	case fails && result.Outcome == play.Passed:
		t.fail(line.Line, "this line is meant to fail, but it ran")
	case !fails && result.Outcome != play.Passed:
		t.fail(line.Line, "this line fails; if it is meant to, add \"fails: true\"\n%s", tail(typescript(result)))
	}
}

// playThrough keeps one cluster from step to step, as a learner who presses Continue does.
func (f *file) playThrough(l *lesson) {
	r := newRun(l)
	defer r.Close()
	for err := r.open(0); err == nil; err = r.goOn() {
		r.carryOn()
		if r.settle(); r.progress.Done && r.step().HasTask() {
			f.complain(r.step().ID.Line, `%s: after Continue, the step is finished before the learner does anything; try "fresh: true"`, r.step().ID.Value)
		}
		if r.step().Predict != nil || r.step().Order != nil {
			r.restart()
		}
		r.planSolution(r.step().Solution)
		if r.settle(); !r.progress.Done {
			f.complain(r.step().ID.Line, "%s: after Continue, the solution does not finish the step\n%s", r.step().ID.Value, tail(account(r)))
		}
		if r.index == len(l.Steps)-1 {
			return
		}
	}
}
