package sim

import "encoding/json"

// Reloaded returns the cluster after a trip through its saved form.
func (c *Cluster) Reloaded() (*Cluster, error) {
	var loaded Snapshot
	data, err := json.Marshal(c.Snapshot())
	if err == nil {
		err = json.Unmarshal(data, &loaded)
	}
	if err != nil {
		return nil, err
	}
	loaded.loop.Scripts = c.loop.Scripts
	return loaded.Fork(), nil
}

func (c *Cluster) Resync() { c.loop.Resync() }
