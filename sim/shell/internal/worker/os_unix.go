//go:build unix

package worker

import (
	"os"
	"syscall"
	"time"
)

// ownGroup keeps a terminal's Ctrl-C, which is meant for the main process, from reaching a worker.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// suspend stops a process or lets it go on, and reports whether it could.
func suspend(process *os.Process, stop bool) bool {
	signal := syscall.SIGCONT
	if stop {
		signal = syscall.SIGSTOP
	}
	return process.Signal(signal) == nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
