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

// process is the pool's side of one worker. The pool's lock guards what follows gone.
type process struct {
	*sender
	pool *Pool
	cmd  *exec.Cmd
	gone chan struct{}

	attempts map[int64]*attempt
	// holder has the turn, and sent counts the messages that the worker must have heard before it ends.
	holder *Learner
	sent   int64
	// turn is nil unless the holder has an allowance.
	turn *turn
	// starting is true until its first message, and full once it should get no new lines.
	starting, full bool
	// verdict is the worker's last message, if it stopped itself.
	verdict *message
}

// startProcess is called with the lock held.
func (p *Pool) startProcess() error {
	self, err := platform.Executable()
	if err != nil {
		return err
	}
	limits, _ := json.Marshal(p.limits)
	cmd := &exec.Cmd{Path: self, Args: []string{processName, string(limits)}, Env: []string{}, Dir: "/", SysProcAttr: platform.OwnGroup()}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	stderr, stderrErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, stderrErr); err != nil {
		return err
	}
	if err := platform.Start(cmd); err != nil {
		return err
	}
	proc := &process{sender: newSender(in), pool: p, cmd: cmd, gone: make(chan struct{}), attempts: map[int64]*attempt{}, starting: true}
	p.processes = append(p.processes, proc)
	go func() {
		report := make(chan string, 1)
		go func() { report <- crashReport(stderr) }()
		receive(out, proc.handle)
		proc.kill()
		crash := <-report
		_ = cmd.Wait() // The report says more than the status.
		proc.bury(crash)
	}()
	return nil
}

// crashReport returns the start of what the runtime printed as the worker died.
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

func (proc *process) kill() { _ = proc.cmd.Process.Kill() } // It may have gone already.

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
		proc.verdict = &m
	case m.Kind == quiet && m.Heard == proc.sent:
		for _, a := range proc.attempts {
			a.awake = false
		}
		if proc.full = m.Full; proc.full && len(proc.attempts) == 0 {
			proc.kill()
		}
		proc.endTurn()
	case a == nil:
	case m.Kind == ask && m.Request != nil:
		a.serve(m.Call, *m.Request)
	case m.Kind == done && m.Result != nil:
		a.end(outcome{result: *m.Result})
	}
}

// bury tells each of a dead worker's lines whether it was to blame.
func (proc *process) bury(crash string) {
	p := proc.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	cause := ""
	switch {
	case proc.verdict != nil:
		cause = proc.verdict.Limit
	case strings.Contains(crash, "stack overflow"):
		cause = "it is nested too deeply, or calls itself without end"
	case strings.Contains(crash, "out of memory") || strings.Contains(crash, "cannot allocate memory"):
		cause = p.limits.tooMuchMemory()
	case crash != "":
		cause = "it crashed, which is a fault in the lab"
		slog.Error("a worker crashed", "report", crash)
	}
	for _, a := range proc.attempts {
		guilty := a.awake
		if proc.verdict != nil {
			guilty = slices.Contains(proc.verdict.Guilty, a.id)
		}
		if guilty && cause != "" {
			a.end(outcome{err: errors.New(cause)})
		} else {
			a.end(outcome{again: true, suspect: cause == ""})
		}
	}
	p.processes = slices.DeleteFunc(p.processes, func(other *process) bool { return other == proc })
	proc.endTurn()
	close(proc.gone)
}
