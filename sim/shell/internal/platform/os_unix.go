//go:build unix

package platform

import (
	"os"
	"syscall"
	"time"
)

// OwnGroup keeps a terminal's Ctrl-C, which is meant for the main process, from reaching a worker.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Suspend stops a process, or resumes it if stop is false. It reports whether it succeeded.
func Suspend(process *os.Process, stop bool) bool {
	signal := syscall.SIGCONT
	if stop {
		signal = syscall.SIGSTOP
	}
	return process.Signal(signal) == nil
}

// Polled returns a non-blocking copy of an inherited pipe, so that a goroutine can wait on it without using a thread.
func Polled(pipe *os.File) *os.File {
	fd, err := syscall.Dup(int(pipe.Fd()))
	if err != nil || syscall.SetNonblock(fd, true) != nil {
		return pipe
	}
	return os.NewFile(uintptr(fd), pipe.Name())
}

// CPUTime returns how much CPU time this process has used.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
