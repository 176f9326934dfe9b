package replica

import "sync"

// gates is a mutex for each key, so that a key that is slow to save holds up no other key.
type gates struct {
	mu    sync.Mutex
	byKey map[string]*gate
}

type gate struct {
	sync.Mutex
	// users counts those who hold the gate or wait for it.
	users int
}

func (g *gates) lock(key string) (unlock func()) {
	g.mu.Lock()
	one := g.byKey[key]
	if one == nil {
		one = &gate{}
		g.byKey[key] = one
	}
	one.users++
	g.mu.Unlock()

	one.Lock()
	return func() {
		one.Unlock()
		g.mu.Lock()
		defer g.mu.Unlock()
		if one.users--; one.users == 0 {
			delete(g.byKey, key)
		}
	}
}
