package replica

import "sync"

// keyMutex is a mutex for each key, so that a slow save of one key blocks no other key.
type keyMutex struct {
	mu    sync.Mutex
	byKey map[string]*countedMutex
}

type countedMutex struct {
	sync.Mutex
	// users counts the goroutines that hold the mutex or wait for it.
	users int
}

func (m *keyMutex) lock(key string) (unlock func()) {
	m.mu.Lock()
	entry := m.byKey[key]
	if entry == nil {
		entry = &countedMutex{}
		m.byKey[key] = entry
	}
	entry.users++
	m.mu.Unlock()

	entry.Lock()
	return func() {
		entry.Unlock()
		m.mu.Lock()
		defer m.mu.Unlock()
		entry.users--
		if entry.users == 0 {
			delete(m.byKey, key)
		}
	}
}
