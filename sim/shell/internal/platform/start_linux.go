package platform

import (
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// timerSlack is how late a worker's timers may fire. Each time that a Go process wakes, its runtime polls every 20 µs
// for a while. A worker wakes for every answer, and on a virtual machine that polling would be a third of its CPU.
const timerSlack = time.Millisecond

// Start starts a worker. The worker inherits the timer slack of the thread that starts it.
func Start(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	setSlack := func(slack time.Duration) {
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0) // A failure only costs some CPU time.
	}
	setSlack(timerSlack)
	defer setSlack(0) // Zero is the thread's default.
	return cmd.Start()
}
