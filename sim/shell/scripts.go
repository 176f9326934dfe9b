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

// scriptLimits bound each reconcile of a learner's operator.
var scriptLimits = worker.Limits{CPU: 2 * time.Second, Memory: 128 << 20}

const (
	maxScriptWorkers = 3
	// scriptIdleTimeout is how long the workers are kept after the last reconcile.
	scriptIdleTimeout = 30 * time.Second
)

var scriptWorkers = &scripts{}

// ScriptRunner returns the runner to pass to [sim.Cluster.SetScriptRunner]. It runs each reconcile in a worker process,
// within limits. All clusters share its workers, which start when they are needed and end when they are idle.
func ScriptRunner() sim.ScriptRunner { return scriptWorkers }

// scripts implements [script.Runner]. It has its own pool of workers. A reconcile holds its cluster's lock,
// so it must never queue behind commands that are waiting for that cluster.
type scripts struct {
	mu      sync.Mutex
	pool    *worker.Pool
	running int
	idle    *time.Timer
}

func (s *scripts) Run(job script.Job, host script.Host) error {
	// mu makes the script's calls run one at a time, and finished refuses any call that arrives after Run has returned.
	var mu sync.Mutex
	finished := false
	answer := func(_ context.Context, r link.Request) link.Reply {
		mu.Lock()
		defer mu.Unlock()
		if finished || r.Op != link.Call {
			return link.Failed(errors.ErrUnsupported)
		}
		return answerCall(host, r.Data)
	}
	result, err := s.acquire().Run(context.Background(), &worker.Learner{}, link.Job{Reconcile: &job}, answer)
	s.release()
	mu.Lock()
	defer mu.Unlock()
	finished = true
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
		// The worker has checked every other argument, so only a label can have the wrong type.
		return link.Failed(fmt.Errorf("%s: labels must be strings", call.Function))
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

func (s *scripts) acquire() *worker.Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running++
	if s.pool == nil {
		s.pool = worker.NewPool(maxScriptWorkers, scriptLimits)
		s.idle = time.AfterFunc(scriptIdleTimeout, s.closeIfIdle)
	}
	return s.pool
}

func (s *scripts) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	s.idle.Reset(scriptIdleTimeout)
}

// closeIfIdle ends the workers, unless a reconcile is running. The next reconcile starts a new pool.
func (s *scripts) closeIfIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == 0 && s.pool != nil {
		s.pool.Close()
		s.pool = nil
	}
}
