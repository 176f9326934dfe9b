package sim

import "oplab/sim/internal/loop"

// Reloaded returns the cluster after a trip through its saved form.
func (c *Cluster) Reloaded() (*Cluster, error) {
	data, err := c.loop.Save()
	if err != nil {
		return nil, err
	}
	loaded, err := loop.Load(system(), data)
	return &Cluster{loop: loaded}, err
}

func (c *Cluster) Resync() { c.loop.Resync() }
