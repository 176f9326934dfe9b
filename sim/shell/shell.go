// Package shell runs shell lines against a simulated cluster, with the real kubectl and Helm
// libraries, everyday text tools, and files that live in memory.
//
// A [Shell] is for lines that you trust, such as a lesson author's, and runs them in this
// process. [Workers] run untrusted lines in other processes, within limits. A worker is a second
// copy of your own program. Importing this package is all that the program needs to act as one.
//
// Operators that are scripts run in workers too. [New] and [Instant] give their cluster the [ScriptRunner].
package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/sim"
	"oplab/sim/shell/internal/host"
	"oplab/sim/shell/internal/link"
	"oplab/sim/shell/internal/sh"
	"oplab/sim/shell/internal/star"
	"oplab/sim/shell/internal/worker"
)

func init() {
	worker.ServeIfWorker(func(ctx context.Context, host link.Host, job link.Job) link.Result {
		if job.Reconcile != nil {
			return star.Run(ctx, host, job)
		}
		return sh.Run(ctx, host, job)
	})
}

// Shell runs trusted lines on one cluster.
type Shell struct {
	cluster *sim.Cluster
	files   func() (*memfs.FS, error)
}

// New returns a shell whose working folder holds a copy of dir, which may be nil.
func New(cluster *sim.Cluster, dir fs.FS) *Shell {
	cluster.SetScriptRunner(ScriptRunner())
	return &Shell{cluster, sync.OnceValues(func() (*memfs.FS, error) { return memfs.Copy(dir) })}
}

// Run runs a script and returns its exit status. args are the positional parameters, starting at $1.
// The script's files are kept for the next script, but its variables are not. An error means that the
// script did not parse or was cancelled, or that the folder could not be copied.
//
// Commands take no time on the cluster's clock. A command that waits, such as sleep or
// kubectl wait, moves the clock itself and returns at once.
func (s *Shell) Run(ctx context.Context, text string, stdout, stderr io.Writer, args ...string) (int, error) {
	return s.RunWith(ctx, shellhook.Hooks{}, text, stdout, stderr, args...)
}

// RunWith is [Shell.Run] for this module's own packages, which take part in the script through hooks.
func (s *Shell) RunWith(
	ctx context.Context, hooks shellhook.Hooks, text string, stdout, stderr io.Writer, args ...string,
) (int, error) {
	files, err := s.files()
	if err != nil {
		return 1, err
	}
	line := &host.Line{
		Line:  console.Line{Text: text, Stdout: stdout, Stderr: stderr},
		World: host.NewInstant(s.cluster, hooks),
		Files: cmp.Or(hooks.Files, files),
		Hooks: hooks,
	}
	defer line.Close()
	result := sh.Run(ctx, line.Answer, link.Job{Text: text, Args: args, Script: true})
	if hooks.Wait == nil {
		s.cluster.Advance(0)
	}
	if result.Malformed != "" {
		return result.Status, errors.New(result.Malformed)
	}
	return result.Status, ctx.Err()
}
