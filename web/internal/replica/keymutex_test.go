package replica

import (
	"sync"
	"testing"
)

func TestKeyMutexLocksEachKeySeparately(t *testing.T) {
	locks := keyMutex{byKey: map[string]*countedMutex{}}
	unlockOther := locks.lock("other")
	count := 0
	var group sync.WaitGroup
	for range 100 {
		group.Go(func() {
			defer locks.lock("key")()
			count++
		})
	}
	group.Wait()
	unlockOther()
	if count != 100 || len(locks.byKey) > 0 {
		t.Errorf("the count is %d, and %d mutexes are left", count, len(locks.byKey))
	}
}
