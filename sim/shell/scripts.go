package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"oplab/sim"
	"oplab/sim/internal/script"
	"oplab/sim/shell/internal/link"
	"oplab/sim/shell/internal/star"
	"oplab/sim/shell/internal/worker"
)

// scriptLimits bound each pass of a learner's operator.
var scriptLimits = worker.Limits{CPU: 2 * time.Second, Memory: 128 << 20}

const (
	maxScriptWorkers = 3
	// scriptWorkersRest is how long they outlast the last pass.
	scriptWorkersRest = 30 * time.Second
)

var scriptWorkers = &scripts{}

// ScriptRunner returns the runner to pass to [sim.Cluster.SetScriptRunner]. It runs each reconcile in a worker process,
// within limits. All clusters share its workers, which start when they are needed and end when they are idle.
func ScriptRunner() sim.ScriptRunner { return scriptWorkers }

// scripts implements [script.Runner]. It has workers of its own: a pass runs on its cluster's
// turn, so it must never queue behind commands that wait for that cluster.
type scripts struct {
	mu      sync.Mutex
	pool    *worker.Pool
	running int
	idle    *time.Timer
}

func (s *scripts) Run(job script.Job, host script.Host) error {
	var turn sync.Mutex
	over := false
	answer := func(_ context.Context, r link.Request) link.Reply {
		turn.Lock()
		defer turn.Unlock()
		if over || r.Op != link.Call {
			return link.Failed(errors.ErrUnsupported)
		}
		return answerCall(host, r.Data)
	}
	result, err := s.borrow().Run(context.Background(), &worker.Learner{}, link.Job{Reconcile: &job}, answer)
	s.giveBack()
	turn.Lock()
	defer turn.Unlock()
	over = true
	switch {
	case errors.Is(err, worker.ErrBusy):
		return err
	case err != nil:
		return fmt.Errorf("%w: %w", script.ErrLimit, err)
	case result.Status == star.OverLimit:
		return fmt.Errorf("%w: %s", script.ErrLimit, result.Malformed)
	case result.Malformed != "":
		return errors.New(result.Malformed)
	}
	return nil
}

func answerCall(host script.Host, data []byte) link.Reply {
	var call script.Call
	if err := json.Unmarshal(data, &call); err != nil {
		return link.Failed(fmt.Errorf("%s: labels must be strings", call.Function)) // The worker has checked the rest.
	}
	value, err := host(call)
	if err == nil {
		data, err = json.Marshal(value)
	}
	if err != nil {
		return link.Failed(err)
	}
	return link.Reply{Data: data}
}

func (s *scripts) borrow() *worker.Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running++; s.pool == nil {
		s.pool, s.idle = worker.NewPool(maxScriptWorkers, scriptLimits), time.AfterFunc(scriptWorkersRest, s.rest)
	}
	return s.pool
}

func (s *scripts) giveBack() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	s.idle.Reset(scriptWorkersRest)
}

// rest ends the workers, unless a pass is running. The next pass starts another.
func (s *scripts) rest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == 0 && s.pool != nil {
		s.pool.Close()
		s.pool = nil
	}
}
