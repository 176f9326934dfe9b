//go:build !linux

package platform

import (
	"os"
	"os/exec"
)

// Executable returns the path of this program.
func Executable() (string, error) { return os.Executable() }

// Confine does nothing. On this system, only the guards in Go confine a worker.
func Confine(int64) error { return nil }

// Start starts a worker.
func Start(cmd *exec.Cmd) error { return cmd.Start() }
