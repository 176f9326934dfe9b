package worker

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"oplab/sim/shell/internal/platform"
)

// unconfinedPrefix starts the line in which a worker says that the kernel would not confine it.
const unconfinedPrefix = "not confined: "

var warnUnconfined sync.Once

// process is the pool's side of one worker. The pool's lock guards the fields after exited.
type process struct {
	*sender
	pool   *Pool
	cmd    *exec.Cmd
	exited chan struct{}

	attempts map[int64]*attempt
	// holder is the learner who has the current time slice, or nil.
	holder *Learner
	// sent counts the messages sent to the worker. The time slice ends only after the worker has received them all.
	sent int64
	// slice is nil unless the holder has an allowance.
	slice *timeSlice
	// starting is true until the worker's first message, and full is true while it should get no new lines.
	starting, full bool
	// stopMessage says why the worker is exiting, if it stopped itself or the pool stopped it.
	stopMessage *message
}

// startProcess is called with the lock held.
func (p *Pool) startProcess() error {
	self, err := platform.Executable()
	if err != nil {
		return err
	}
	limits, _ := json.Marshal(p.limits)
	cmd := &exec.Cmd{
		Path:        self,
		Args:        []string{processName, string(limits)},
		Env:         []string{},
		Dir:         "/",
		SysProcAttr: platform.OwnGroup(),
	}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	stderr, stderrErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, stderrErr); err != nil {
		return err
	}
	if err := platform.Start(cmd); err != nil {
		return err
	}
	proc := &process{
		sender:   newSender(in),
		pool:     p,
		cmd:      cmd,
		exited:   make(chan struct{}),
		attempts: map[int64]*attempt{},
		starting: true,
	}
	p.processes = append(p.processes, proc)
	go func() {
		report := make(chan string, 1)
		go func() { report <- crashReport(stderr) }()
		receive(out, proc.handle)
		proc.kill()
		crash := <-report
		_ = cmd.Wait() // The report says more than the status.
		proc.handleExit(crash)
	}()
	return nil
}

// crashReport returns the start of what the Go runtime printed when the worker crashed.
func crashReport(stderr io.Reader) string {
	const enough = 8 << 10
	var report strings.Builder
	for lines := bufio.NewScanner(io.LimitReader(stderr, enough)); lines.Scan(); {
		if reason, found := strings.CutPrefix(lines.Text(), unconfinedPrefix); found {
			warnUnconfined.Do(func() { slog.Warn("the kernel does not fully confine the workers", "reason", reason) })
		} else {
			report.WriteString(lines.Text() + "\n")
		}
	}
	_, _ = io.Copy(io.Discard, stderr)
	return report.String()
}

func (proc *process) kill() { _ = proc.cmd.Process.Kill() } // The process may have exited already.

func (proc *process) hasLineOf(learner *Learner) bool {
	for _, a := range proc.attempts {
		if a.learner == learner {
			return true
		}
	}
	return false
}

func (proc *process) handle(m message) {
	proc.pool.mu.Lock()
	defer proc.pool.mu.Unlock()
	proc.starting = false
	switch a := proc.attempts[m.Line]; {
	case m.Kind == stopped:
		proc.stopMessage = &m
	case m.Kind == idle && m.Received == proc.sent:
		for _, a := range proc.attempts {
			a.active = false
		}
		proc.full = m.Full
		if proc.full && len(proc.attempts) == 0 {
			proc.kill()
		}
		proc.endSlice()
	case a == nil:
	case m.Kind == ask && m.Request != nil:
		a.serve(m.Call, *m.Request)
	case m.Kind == done && m.Result != nil:
		a.end(outcome{result: *m.Result})
	}
}

// handleExit ends the attempts of a worker that has exited. Those that caused the exit fail, and the rest are retried.
func (proc *process) handleExit(crash string) {
	p := proc.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	cause := ""
	switch {
	case proc.stopMessage != nil:
		cause = proc.stopMessage.Limit
	case strings.Contains(crash, "stack overflow"):
		cause = "it is nested too deeply, or calls itself without end"
	case strings.Contains(crash, "out of memory") || strings.Contains(crash, "cannot allocate memory"):
		cause = p.limits.tooMuchMemory()
	case crash != "":
		cause = "it crashed, which is a fault in the lab"
		slog.Error("a worker crashed", "report", crash)
	}
	for _, a := range proc.attempts {
		isOffender := a.active
		if proc.stopMessage != nil {
			isOffender = slices.Contains(proc.stopMessage.Offenders, a.id)
		}
		if isOffender && cause != "" {
			a.end(outcome{err: errors.New(cause)})
		} else {
			a.end(outcome{retry: true, unexplained: cause == ""})
		}
	}
	p.processes = slices.DeleteFunc(p.processes, func(other *process) bool { return other == proc })
	proc.endSlice()
	close(proc.exited)
}
