package sim

import "oplab/sim/internal/script"

// ScriptRunner runs the operators that are Starlark scripts. A script is untrusted code, so a cluster never runs
// a script itself. Package shell provides a runner.
type ScriptRunner = script.Runner

// SetScriptRunner lets the cluster and its later forks run scripted operators. Without a runner, their reconciles fail
// with an error that says so. A snapshot that is read from JSON has no runner.
func (c *Cluster) SetScriptRunner(runner ScriptRunner) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loop.Scripts = runner
}
