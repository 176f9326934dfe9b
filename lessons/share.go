package lessons

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"

	"oplab/internal/observe"
)

func (r *run) Share(playground, secret string) json.Marshaler {
	files := r.Contents()
	maps.DeleteFunc(files, func(_ string, data []byte) bool { return secret != "" && bytes.Contains(data, []byte(secret)) })
	copied := r.cluster.Snapshot().Fork()
	copied.Inspect(func(c observe.Cluster) { c.Disown(rand.Text()) })
	return saved{Version: saveVersion, Files: files, Step: savedStep{ID: playground, Cluster: copied.Snapshot()}}
}
