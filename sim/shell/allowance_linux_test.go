package shell_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"oplab/internal/limits/allowance"
	"oplab/internal/terminal/memfs"
	"oplab/sim/shell"
)

func isSuspended(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Contains(string(stat), ") T ")
}

func TestALearnerPastTheirAllowanceIsSuspendedAndResumed(t *testing.T) {
	t.Parallel()
	pool := shell.NewWorkersWith(2, shell.CommandLimits)
	defer pool.Close()
	env, watch := startWatcher(t, pool)
	spent := allowance.New(func() bool { return true })
	greedy := pool.Environment(shell.Instant(newCluster.Fork()), memfs.New(), shell.Share{Allowance: spent})
	loop := start(t, greedy.Open(), "echo begun; until [ -e done ]; do :; done; echo ended")
	loop.expect(t, "begun")

	spent.Spend(time.Now().Add(-time.Hour))
	deadline := time.Now().Add(lineTimeout)
	for !slices.ContainsFunc(pool.PIDs(), isSuspended) {
		if time.Now().After(deadline) {
			t.Fatal("no worker was suspended")
		}
		time.Sleep(time.Millisecond)
	}
	expectUndisturbed(t, env, watch)
	if err := greedy.Files().WriteFile(memfs.Home+"/done", nil); err != nil {
		t.Fatal(err)
	}
	loop.expect(t, "ended")
}
