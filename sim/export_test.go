package sim

import "encoding/json"

// Reloaded saves the cluster as JSON, and returns the cluster that is loaded from that JSON.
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

// Resync queues every object for its controllers again.
func (c *Cluster) Resync() { c.loop.Resync() }
