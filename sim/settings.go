package sim

import (
	"oplab/sim/internal/apiserver/token"
	"oplab/sim/internal/script"
)

// This file has the settings that a program gives to one cluster. None of them is saved in a snapshot's JSON.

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

// SetGuard makes the API server call guard before a write that needs more memory, with the number of bytes. An error
// refuses the write, as a quota would. The guard must not use the cluster, and forks do not inherit the guard.
func (c *Cluster) SetGuard(guard func(growth int) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loop.Guard = guard
}

// MarkTokens puts a mark in the ServiceAccount tokens that the cluster issues from now on. Forks do not inherit it.
// All forks of a snapshot accept each other's tokens, so a program that opens a fork to a network must check the mark
// with [TokenMark].
func (c *Cluster) MarkTokens(mark string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loop.TokenMark = mark
}

// TokenMark returns the mark in a token, or "". It does not check the token's signature, which the API server does.
func TokenMark(serviceAccountToken string) string { return token.MarkOf(serviceAccountToken) }
