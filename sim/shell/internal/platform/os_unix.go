//go:build unix

package platform

import (
	"os"
	"syscall"
	"time"
)

// OwnGroup keeps a terminal's Ctrl-C, which is meant for the main process, from reaching a worker.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Suspend stops a process or lets it go on, and reports whether it could.
func Suspend(process *os.Process, stop bool) bool {
	signal := syscall.SIGCONT
	if stop {
		signal = syscall.SIGSTOP
	}
	return process.Signal(signal) == nil
}

// Polled returns an inherited pipe in a form whose reader waits with no thread of its own.
func Polled(pipe *os.File) *os.File {
	fd, err := syscall.Dup(int(pipe.Fd()))
	if err != nil || syscall.SetNonblock(fd, true) != nil {
		return pipe
	}
	return os.NewFile(uintptr(fd), pipe.Name())
}

// CPUTime returns how much this process has used.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
