package sim_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"oplab/sim"
)

// Random changes to bytes seldom get past the JSON decoder, so this test replaces the nth value of one field.
func FuzzSavedCluster(f *testing.F) {
	c := sim.New(sim.Options{Seed: 1, Start: start})
	for _, part := range []string{"crds", "operator", "sample"} {
		c.Advance(10 * time.Second)
		apply(f, c, "https://oplab.example/database/"+part+".yaml")
	}
	whole, err := c.Snapshot().MarshalJSON()
	must(f, err)
	var top map[string]json.RawMessage
	must(f, json.Unmarshal(whole, &top))
	for field := range top {
		for _, value := range []string{"null", "[null]", "[[]]", "[{}]", "{}", "-1"} {
			f.Add(field, uint16(0), value)
		}
	}
	nested := []string{"JSON", "spec", "versions", "Resource", "Name", "Pod", "Current", "Key", "Value", "Labels"}
	for _, field := range nested {
		f.Add(field, uint16(0), "null")
		f.Add(field, uint16(1), "{}")
	}
	f.Fuzz(func(t *testing.T, field string, nth uint16, value string) {
		parts := bytes.SplitAfter(whole, []byte(`"`+field+`":`))
		at := len(bytes.Join(parts[:1+int(nth)%len(parts)], nil))
		var old json.RawMessage
		// After the field's last occurrence there is nothing to decode, and the value is appended.
		_ = json.NewDecoder(bytes.NewReader(whole[at:])).Decode(&old)
		var loaded sim.Snapshot
		if loaded.UnmarshalJSON(slices.Concat(whole[:at], []byte(value), whole[at+len(old):])) != nil {
			return
		}
		c := loaded.Fork()
		for range 5 {
			c.Step(c.Now().Add(time.Second))
		}
		again, err := c.Snapshot().MarshalJSON()
		if err == nil {
			err = loaded.UnmarshalJSON(again)
		}
		if err != nil {
			t.Errorf("it opened, but cannot be saved and opened again: %v", err)
		}
	})
}
