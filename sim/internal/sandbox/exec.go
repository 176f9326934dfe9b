package sandbox

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"oplab/sim/internal/sandbox/sh"
)

// execFailure starts containerd's message for a command that it cannot start in a container.
const execFailure = "failed to exec in container: OCI runtime exec failed: exec failed: "

// Result holds the output and the exit status of a command.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Exec runs a command in a running container, for kubectl exec. If it returns an error, the command may have been
// run in part, so the caller must discard the sandbox.
func Exec(s *Sandbox, i int, args []string) (Result, error) {
	v := newView(s, i)
	if problem := startError(v.container.Image, args[0]); problem != "" {
		cause := errors.New("error executing command in container: " + execFailure + problem)
		return Result{}, apierrors.NewInternalError(cause)
	}
	if len(args) == 1 && sh.IsShell(args[0]) {
		return Result{}, fmt.Errorf("the lab has no interactive shell in a container. Use %s -c 'COMMAND'", args[0])
	}
	var stdout, stderr strings.Builder
	v.print = func(text string, isError bool) {
		if isError {
			stderr.WriteString(text)
		} else {
			stdout.WriteString(text)
		}
	}
	v.note = func(text string) { stderr.WriteString("Warning: " + NotePrefix + text + "\n") }
	v.hasInput = true // A command that reads its input is refused, because kubectl does not send that input.
	process := v.start(args)
	process.Run(v)
	switch process.State {
	case sh.Exited:
		s.filesChanged()
		return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: process.Status}, nil
	case sh.Abandoned:
		const format = "the lab does not run %s. A container has only simple forms of these commands: %s"
		return Result{}, fmt.Errorf(format, process.Unsupported, sh.Commands)
	}
	return Result{}, errors.New("the lab cannot wait for a command in a container, such as sleep or tail -f, " +
		"or pass input to one")
}
