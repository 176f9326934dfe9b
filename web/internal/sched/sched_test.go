package sched

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"oplab/web/internal/notify"
)

func oneSlotForACrowd() *Scheduler {
	shared := New(1)
	shared.AddPages(Crowd)
	return shared
}

func TestAQuietClusterAndAWaitingLearnerGoBeforeBusyClusters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const work, busyClusters = 10 * time.Millisecond, 50
		shared, until := oneSlotForACrowd(), time.Now().Add(time.Minute)
		var all sync.WaitGroup
		runsOf := make([]int, busyClusters)
		for i := range runsOf {
			all.Go(func() {
				for mine := new(Usage); time.Now().Before(until); runsOf[i]++ {
					end := shared.Background(mine)
					time.Sleep(work)
					end()
				}
			})
		}
		time.Sleep(30 * time.Second)
		quiet := new(Usage)
		takers := map[string]func() func(){
			"a quiet cluster": func() func() { return shared.Background(quiet) },
			"a learner":       func() func() { return shared.Urgent(nil) },
		}
		for name, take := range takers {
			asked := time.Now()
			if take()(); time.Since(asked) > 2*work {
				t.Errorf("%s waited %v", name, time.Since(asked))
			}
		}
		all.Wait()
		if slices.Max(runsOf)-slices.Min(runsOf) > 10 || shared.stats.Late < shared.stats.Runs*9/10 {
			t.Errorf("the busy clusters had %v runs, counted as %+v", runsOf, shared.stats)
		}
	})
}

func TestNewcomersCannotStarveABusyCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const work, newcomers = 10 * time.Millisecond, 5
		shared, until := oneSlotForACrowd(), time.Now().Add(time.Minute)
		var all sync.WaitGroup
		for range newcomers {
			all.Go(func() {
				for time.Now().Before(until) {
					end := shared.Background(new(Usage))
					time.Sleep(work)
					end()
				}
			})
		}
		time.Sleep(time.Second)
		asked := time.Now()
		if shared.Background(&Usage{total: time.Hour})(); time.Since(asked) > 2*(newcomers+1)*work {
			t.Errorf("it waited %v", time.Since(asked))
		}
		all.Wait()
	})
}

func TestNoSlotIsLostToAHurryOrAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared, began := oneSlotForACrowd(), time.Now()
		for range 20 { // The slot and the notification are both ready.
			shared.Urgent(notify.New())()
		}
		stalled := shared.Urgent(nil)
		if shared.Urgent(notify.New())(); !time.Now().Equal(began) {
			t.Errorf("a frame in a hurry waited %v", time.Since(began))
		}
		shared.Urgent(nil)()
		if stalled(); time.Since(began) != maxHold || shared.free != 1 || len(shared.waiting) > 0 {
			t.Errorf("after %v, %d slots are free and %d wait", time.Since(began), shared.free, len(shared.waiting))
		}
	})
}
