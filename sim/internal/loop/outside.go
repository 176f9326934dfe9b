package loop

import (
	"fmt"
	"maps"

	"oplab/internal/cluster/observe"
)

const (
	// maxOutsideBytes limits the size of a cluster's outside world.
	maxOutsideBytes = 1 << 20
	// outsideEntryCost is how many bytes an entry takes besides its key and value.
	outsideEntryCost = 256
)

// withOutsideEntry returns a copy of the outside world with one entry changed. An empty value removes the entry.
func withOutsideEntry(outside observe.Outside, key, value string) (observe.Outside, error) {
	next := observe.Outside{}
	maps.Copy(next, outside)
	if value == "" {
		delete(next, key)
	} else {
		next[key] = value
	}
	size := 0
	for key, value := range next {
		size += outsideEntryCost + len(key) + len(value)
	}
	if size > maxOutsideBytes {
		const format = "the lab keeps at most %d MiB of bookings, keys and backups for a cluster"
		return nil, fmt.Errorf(format, maxOutsideBytes>>20)
	}
	return next, nil
}
