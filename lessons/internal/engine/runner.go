package engine

import (
	"slices"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
	"oplab/lessons/internal/engine/command"
)

// runner works through a queue of tasks, and holds the shell lines that have not ended yet.
// It never moves the cluster's clock. The [pacer] does that, and then asks the runner to resume the lines.
type runner struct {
	*stepState
	files   *stepFiles
	queue   []activity.Task
	running []*runningLine
}

// runningLine is a shell line that has not ended yet.
type runningLine struct {
	// blocking is true if the queue waits for the line. Only one such line runs at a time, and the step is busy
	// while it does. The board's buttons and a teacher's drills are not blocking.
	blocking bool
	// hidden keeps the line out of the journal, and records its writes as the lesson's.
	hidden bool
	// onEnd, if set, is called when the line has ended by itself.
	onEnd func(*play.Result)

	command *command.Command
	result  *play.Result
	// seenRevision is the cluster's revision when the line last ran.
	seenRevision int64
}

// enqueue adds tasks to the end of the queue. They do not start until the next call of runQueue.
func (r *runner) enqueue(tasks ...activity.Task) { r.queue = append(r.queue, tasks...) }

// runQueue runs tasks until one has to wait or the queue is empty. It reports whether anything has changed.
func (r *runner) runQueue() (changed bool) {
	for len(r.queue) > 0 && !r.blocked() {
		task := r.queue[0]
		r.queue = r.queue[1:]
		if task.Decide != nil {
			next := task.Decide()
			r.queue = append(next, r.queue...)
		} else {
			r.runLine(task.Line)
		}
		changed = true
	}
	wasBusy := r.progress.Busy
	r.progress.Busy = r.blocked()
	return changed || r.progress.Busy != wasBusy
}

func (r *runner) blocked() bool {
	return slices.ContainsFunc(r.running, func(l *runningLine) bool { return l.blocking })
}

// idle reports whether the step has no task left to run or to finish.
func (r *runner) idle() bool { return !r.progress.Busy && len(r.queue) == 0 }

// runLine starts the line of a task.
func (r *runner) runLine(line activity.Line) {
	if line.ResumesControllers {
		r.cluster.Control(func(c observe.Control) { c.Pause(nil) })
	}
	files := r.files.forLine()
	running := &runningLine{blocking: true, hidden: line.Hidden}
	if !line.Hidden {
		running.onEnd = func(result *play.Result) {
			r.files.keepWritten(files)
			r.reportEnd(line, result)
		}
	}
	result := r.launch(running, command.Options{Script: line.Script, Files: files})
	if line.Hidden && line.ID != "" {
		r.lastLine = lineResult{line.ID, result}
	}
	if line.OnStart != nil {
		line.OnStart(result)
	}
}

// reportEnd announces the result of a task's line, and applies the line's failure policy.
func (r *runner) reportEnd(line activity.Line, result *play.Result) {
	r.lastLine = lineResult{line.ID, result}
	if result.Outcome == play.Passed {
		r.announce(line.Title + ": ran.")
		return
	}
	r.announce(line.Title + ": failed with " + result.RootCause() + ".")
	switch line.OnFailure {
	case activity.Warn:
		result.Outcome = play.Warned
	case activity.Stop:
		r.queue = nil
	}
}

// launch runs a line until it ends or has to wait. The result is updated each time that the line runs.
// If options has no files, the line gets the lesson's.
func (r *runner) launch(l *runningLine, options command.Options) *play.Result {
	options.Cluster = r.cluster.Cluster
	if options.Files == nil {
		options.Files = r.files.forLine()
	}
	if l.hidden || r.unwatched {
		options.By = object.Lesson
	}
	if l.blocking && !l.hidden {
		options.OnStatement = func(statement string) {
			r.recordMoment()
			r.cluster.addToJournal(observe.Entry{Kind: observe.Action, Text: statement})
		}
	}
	l.command = command.New(options)
	l.result = &play.Result{Outcome: play.Running}
	r.running = append(r.running, l)
	if !l.blocking || !r.deferLines {
		r.resume(l)
	}
	return l.result
}

// resume lets a line run until it ends or has to wait again.
func (r *runner) resume(l *runningLine) {
	ended := l.command.Run()
	l.seenRevision = r.cluster.revision()
	l.result.Output = l.command.Output()
	if ended {
		r.finish(l)
	}
	r.recordMoment()
}

func (r *runner) finish(l *runningLine) {
	r.running = slices.DeleteFunc(r.running, func(other *runningLine) bool { return other == l })
	l.result.Outcome = play.Passed
	if !l.command.Succeeded() {
		l.result.Outcome = play.Failed
		cause := l.result.RootCause()
		r.progress.Refused = l.command.Manifests()
		r.failure = play.Failure{Seq: r.failure.Seq + 1, RootCause: cause}
		entry := observe.Entry{Kind: observe.Problem, Actor: "kubectl", Label: "error", Text: "failed: " + cause}
		r.cluster.addToJournal(entry)
	}
	if l.onEnd != nil {
		l.onEnd(l.result)
	}
}

// isReady reports whether a line should be resumed now: the cluster has changed, or the line's wait is over.
func (r *runner) isReady(l *runningLine) bool {
	return l.seenRevision != r.cluster.revision() || !l.command.WakeAt().After(r.cluster.Now())
}

// resumeReady resumes each line that is ready, once.
func (r *runner) resumeReady() {
	for _, l := range slices.Clone(r.running) {
		if r.isReady(l) {
			r.resume(l)
		}
	}
}

// deferred returns the line that was launched while deferLines was true and has not started since, or nil.
func (r *runner) deferred() *runningLine {
	for _, l := range r.running {
		if !l.command.Started() {
			return l
		}
	}
	return nil
}

// stop ends all the lines and empties the queue. The results of those lines keep the outcome [play.Running].
func (r *runner) stop() {
	for _, l := range r.running {
		l.command.Stop()
	}
	r.running = nil
	r.queue = nil
	r.progress.Busy = false
}
