package store

import (
	"maps"
	"sync"

	"oplab/web/internal/progress"
)

// claims is what a replica remembers about the keys that it has claimed. Without replicas, it stays empty.
type claims struct {
	mu    sync.Mutex
	byKey map[string]*claim
}

type claim struct {
	status claimStatus
	// places caches a learner's places: the first ones that this replica read, updated by its own saves. It is nil
	// until the first read.
	places map[string]progress.Place
}

type claimStatus int

const (
	// intact means that no other replica has held the key since this replica claimed it.
	intact claimStatus = iota
	// lost means that another replica has taken the key. What this replica has in memory may be out of date.
	lost
	// regained means that this replica holds a lost key again, so it can save what it has in memory.
	regained
)

func (c *claims) statusOf(key string) claimStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.byKey[key]; found != nil {
		return found.status
	}
	return intact
}

func (c *claims) isLost(key string) bool { return c.statusOf(key) != intact }

func (c *claims) set(key string, status claimStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey == nil {
		c.byKey = map[string]*claim{}
	}
	if c.byKey[key] == nil {
		c.byKey[key] = &claim{}
	}
	c.byKey[key].status = status
}

func (c *claims) remove(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byKey, key)
}

func (c *claims) loseAllBut(kept map[string]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, each := range c.byKey {
		if !kept[key] {
			each.status = lost
		}
	}
}

// withLearner calls f if this replica has claimed a learner.
func (c *claims) withLearner(learner string, f func(*claim)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.byKey[LearnerKey+learner]; found != nil {
		f(found)
	}
}

// places returns a learner's cached places, or nil if there are none.
func (c *claims) places(learner string) (places map[string]progress.Place) {
	c.withLearner(learner, func(found *claim) { places = clonePlaces(found.places) })
	return places
}

// rememberPlaces caches only the result of the first read. A later read might include what another replica has written.
func (c *claims) rememberPlaces(learner string, places map[string]progress.Place) {
	c.withLearner(learner, func(found *claim) {
		if found.places == nil && found.status == intact {
			found.places = clonePlaces(places)
		}
	})
}

func (c *claims) rememberSave(learner, lesson string, place progress.Place) {
	c.withLearner(learner, func(found *claim) {
		if found.places != nil {
			found.places[lesson] = clonePlace(place)
		}
	})
}

func (c *claims) forgetPlaces(learner string) {
	c.withLearner(learner, func(found *claim) { found.places = nil })
}

func clonePlaces(places map[string]progress.Place) map[string]progress.Place {
	cloned := maps.Clone(places)
	for lesson, place := range cloned {
		cloned[lesson] = clonePlace(place)
	}
	return cloned
}

func clonePlace(p progress.Place) progress.Place {
	p.Finished = maps.Clone(p.Finished)
	p.Missed = maps.Clone(p.Missed)
	return p
}
