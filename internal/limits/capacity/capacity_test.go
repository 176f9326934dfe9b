package capacity

import (
	"runtime/debug"
	"testing"
)

func TestThePartsFitTheWhole(t *testing.T) {
	for _, total := range []int64{Least, 2 << 30, 64 << 30, Available()} {
		plan := Divide(total)
		if plan.Workers+plan.Heap > total || plan.Sessions <= 0 || plan.Sessions > plan.Heap/2 {
			t.Errorf("%d MiB is divided as %+v", total>>20, plan)
		}
	}
}

func TestALowerGOMEMLIMITIsKept(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	if plan := Divide(64 << 30); plan.Heap != 1<<30 {
		t.Errorf("the plan is %+v", plan)
	}
}

func TestTheSharedCachesAreNotGivenToSessions(t *testing.T) {
	// The hosting guide gives this example.
	if plan := Divide(2 << 30); plan.Sessions>>20 != 559 {
		t.Errorf("sessions get %d MiB of 2 GiB", plan.Sessions>>20)
	}
}
