// Package lessontest has what the tests that run lessons on clusters have in common.
package lessontest

import (
	"testing"

	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	"k8s.io/klog/v2"

	"oplab/internal/limits/heapfloor"
	"oplab/sim/shell"
)

// Main runs a package's tests with the settings of the oplab command, and fails if they leave a goroutine running.
func Main(m *testing.M) {
	heapfloor.Reserve()
	klog.SetLogger(logr.Discard())
	// Highlighting a lesson's YAML starts this clock, which stops by itself a moment later.
	goleak.VerifyTestMain(closingWorkers{m}, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// closingWorkers ends the workers that have run the lessons' scripts, before goleak looks for leaked goroutines.
type closingWorkers struct{ *testing.M }

func (m closingWorkers) Run() int {
	defer shell.NewWorkers(shell.WorkerOptions{}).Close()
	return m.M.Run()
}
