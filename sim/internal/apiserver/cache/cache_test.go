package cache

import "testing"

func TestTheLeastRecentlyUsedValuesMakeRoom(t *testing.T) {
	c := New[string, string](10)
	for i, step := range []struct {
		key   string
		size  int
		built bool
	}{
		{"a", 4, true}, {"b", 4, true}, {"a", 4, false},
		{"c", 4, true}, {"a", 4, false}, {"b", 4, true},
		{"too large", 11, true}, {"too large", 11, true}, {"a", 4, false},
		{"all", 10, true}, {"a", 4, true},
	} {
		built := false
		value, err := c.Get(step.key, step.size, func() (string, error) {
			built = true
			return step.key, nil
		})
		if value != step.key || err != nil || built != step.built {
			t.Errorf("step %d: got %q and %v, and built is %t", i, value, err, built)
		}
	}
}
