package save

import (
	"encoding/json"

	"oplab/sim"
)

// A cluster writes its own JSON. Package json would validate that JSON again, which would take most of the time of a
// save. This file therefore joins the parts that hold clusters by hand. The result has the same keys and values as
// package json would write, in a different order.

// MarshalJSON implements [json.Marshaler].
func (d Document) MarshalJSON() ([]byte, error) {
	type withoutClusters Document
	rest := withoutClusters(d)
	rest.Left = nil
	rest.Undo = nil
	rest.Step = Step{}
	w := &jsonWriter{}
	w.open(rest)
	if d.Exam == nil {
		step := d.Step
		step.Cluster = nil
		w.write(`,"step":`)
		w.open(step)
		w.cluster(d.Step.Cluster)
		w.write("}")
	}
	w.undo(d.Undo)
	w.write(`,"left":[`)
	for i, a := range d.Left {
		if i > 0 {
			w.write(",")
		}
		w.attempt(a)
	}
	w.write("]}")
	return w.data, w.err
}

// jsonWriter builds JSON from pieces, and remembers the first error.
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

func (w *jsonWriter) undo(a *Attempt) {
	if a != nil {
		w.write(`,"undo":`)
		w.attempt(a)
	}
}

func (w *jsonWriter) attempt(a *Attempt) {
	rest := *a
	rest.Cluster = nil
	rest.Undo = nil
	w.open(rest)
	w.cluster(a.Cluster)
	w.undo(a.Undo)
	w.write("}")
}
