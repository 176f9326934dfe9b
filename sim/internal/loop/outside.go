package loop

import (
	"fmt"
	"maps"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// maxOutside is how many bytes a cluster's outside world holds, and entryCost what an entry takes besides its text.
const (
	maxOutside = 1 << 20
	entryCost  = 256
)

// Outside returns what lies beyond the API server, such as bookings and buckets. It must not be changed.
func (c *Context) Outside() observe.Outside { return c.loop.outside }

// SetOutside writes an entry of the outside world. An empty value removes it.
func (c *Context) SetOutside(key, value string) error {
	if c.denied != nil || c.loop.outside[key] == value {
		return c.denied
	}
	next := observe.Outside{}
	maps.Copy(next, c.loop.outside)
	if next[key] = value; value == "" {
		delete(next, key)
	}
	size := 0
	for key, value := range next {
		size += entryCost + len(key) + len(value)
	}
	if size > maxOutside {
		return fmt.Errorf("the lab keeps at most %d MiB of bookings, keys and backups for a cluster", maxOutside>>20)
	}
	c.loop.outside = next
	return nil
}

// Network stands in for a program's connections: what it would learn by calling other pods. RBAC has no say in that.
func (c *Context) Network() object.Reader { return c.loop.Tree }
