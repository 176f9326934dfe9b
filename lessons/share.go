package lessons

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"

	"oplab/internal/cluster/observe"
)

func (r *run) Share(playground string, secrets ...string) json.Marshaler {
	files := r.Contents()
	maps.DeleteFunc(files, func(_ string, data []byte) bool {
		return slices.ContainsFunc(secrets, func(secret string) bool { return bytes.Contains(data, []byte(secret)) })
	})
	shown := r.cluster
	if past := r.history.past; past != nil {
		shown = past.cluster
	}
	copied := shown.Snapshot().Fork()
	copied.Control(func(c observe.Control) { c.Anonymize(rand.Text()) })
	shared := saved{Version: saveVersion, Step: savedStep{ID: playground, Cluster: copied.Snapshot(), Carried: true}}
	if shared.Files = files; r.isPlayground() {
		shared.Given = maps.Clone(r.given) // So a starter file that the author has deleted stays deleted.
	}
	return shared
}
