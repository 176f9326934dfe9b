package platform

import (
	"os"
	"syscall"
	"time"
)

// OwnGroup keeps a console's Ctrl-C, which is meant for the main process, from reaching a worker.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Suspend does nothing and returns false, because Windows has no public call that suspends a process.
func Suspend(*os.Process, bool) bool { return false }

// Polled returns the pipe as it is.
func Polled(pipe *os.File) *os.File { return pipe }

// CPUTime returns how much CPU time this process has used.
func CPUTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // It fails only on bad arguments.
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100 * time.Nanosecond
}
