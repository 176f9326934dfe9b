package lessons

import (
	"encoding/json"

	"oplab/sim"
)

// A cluster writes its own JSON, and the encoder would spend most of a save's time on reading that again.
// So the parts of a save that hold clusters are joined by hand. The result is what the encoder would give, in another order.

// MarshalJSON implements [json.Marshaler].
func (s saved) MarshalJSON() ([]byte, error) {
	type withoutClusters saved
	rest := withoutClusters(s)
	rest.Left, rest.Undo, rest.Step = nil, nil, savedStep{}
	w := &jsonWriter{}
	w.open(rest)
	if s.Sitting == nil {
		step := s.Step
		step.Cluster = nil
		w.write(`,"step":`)
		w.open(step)
		w.cluster(s.Step.Cluster)
		w.write("}")
	}
	w.undo(s.Undo)
	w.write(`,"left":[`)
	for i, a := range s.Left {
		if i > 0 {
			w.write(",")
		}
		w.attempt(a)
	}
	w.write("]}")
	return w.data, w.err
}

// jsonWriter keeps its first error.
type jsonWriter struct {
	data []byte
	err  error
}

func (w *jsonWriter) write(text string) { w.data = append(w.data, text...) }

// open writes a struct that has at least one key, without the brace that closes it.
func (w *jsonWriter) open(value any) {
	data, err := json.Marshal(value)
	if w.succeeded(err) {
		w.data = append(w.data, data[:len(data)-len("}")]...)
	}
}

func (w *jsonWriter) succeeded(err error) bool {
	if w.err == nil {
		w.err = err
	}
	return w.err == nil
}

func (w *jsonWriter) cluster(cluster *sim.Snapshot) {
	if cluster == nil {
		return
	}
	if data, err := cluster.MarshalJSON(); w.succeeded(err) {
		w.write(`,"cluster":`)
		w.data = append(w.data, data...)
	}
}

func (w *jsonWriter) undo(a *attempt) {
	if a != nil {
		w.write(`,"undo":`)
		w.attempt(a)
	}
}

func (w *jsonWriter) attempt(a *attempt) {
	rest := *a
	rest.Cluster, rest.Undo = nil, nil
	w.open(rest)
	w.cluster(a.Cluster)
	w.undo(a.Undo)
	w.write("}")
}
