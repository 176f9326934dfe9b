package query

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// recentShapes bounds how many shapes are remembered for each key.
const recentShapes = 16

// Order remembers the order of objects' keys, which gojq's maps lose. An object that was read from the input keeps
// its own order. An object that a filter built or changed gets the order of the most similar object in the input.
// A list of keys in order is called a shape.
type Order struct {
	exact map[any][]string
	// shapes holds key orders by their sorted keys, and withKey holds them by each key.
	shapes  map[string][]string
	withKey map[string][][]string
	// written holds the shapes of the filter's own {...}, and mentions ranks the names in its text.
	written  map[string][]string
	mentions map[string]int
}

// NewOrder returns an Order that has seen nothing.
func NewOrder() *Order {
	o := &Order{written: map[string][]string{}, mentions: map[string]int{}}
	o.Forget()
	return o
}

// Forget discards what is known about the input so far, so that a long stream does not fill memory.
func (o *Order) Forget() {
	o.exact = map[any][]string{}
	o.shapes = map[string][]string{}
	o.withKey = map[string][][]string{}
}

// identity is equal for two values only if they are the same map, or slices that start at the same element.
func identity(container any) any { return reflect.ValueOf(container).UnsafePointer() }

func signature(keys []string) string {
	return strings.Join(slices.Sorted(slices.Values(keys)), "\x00")
}

// remember records the order of an object's keys. keys must hold each key exactly once.
func (o *Order) remember(object map[string]any, keys []string) {
	if len(keys) < 2 {
		return
	}
	// Most objects repeat a recent shape, and can share it.
	for _, shape := range o.withKey[keys[0]] {
		if slices.Equal(shape, keys) {
			o.exact[identity(object)] = shape
			return
		}
	}
	o.exact[identity(object)] = keys
	if id := signature(keys); o.shapes[id] == nil {
		o.shapes[id] = keys
		for _, key := range keys {
			recent := o.withKey[key]
			o.withKey[key] = append(recent[max(len(recent)+1-recentShapes, 0):], keys)
		}
	}
}

// keys returns an object's keys in order. The caller must not change them.
func (o *Order) keys(object map[string]any) []string {
	if keys := o.exact[identity(object)]; len(keys) == len(object) {
		return keys
	}
	keys := slices.Sorted(maps.Keys(object))
	if len(keys) < 2 {
		return keys
	}
	id := signature(keys)
	if shape := o.written[id]; len(shape) == len(keys) {
		return shape
	}
	if shape := o.shapes[id]; len(shape) == len(keys) {
		return shape
	}
	// The known keys come first, then the new keys in the order in which the filter mentions them.
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(o.mentions[a], o.mentions[b]) })
	return present(object, slices.Concat(o.closest(object, keys), keys))
}

// closest returns the shape that shares most keys with an object, and has fewest others.
func (o *Order) closest(object map[string]any, keys []string) (best []string) {
	bestShared, tried := 0, map[*string]bool{}
	for _, key := range keys[:min(len(keys), recentShapes)] {
		for _, shape := range o.withKey[key] {
			// A much larger shape is not similar, and would be slow to check.
			if tried[&shape[0]] || len(shape) > 2*len(keys)+recentShapes {
				continue
			}
			tried[&shape[0]] = true
			shared := len(present(object, shape))
			if shared > bestShared || shared == bestShared && len(shape) < len(best) {
				best, bestShared = shape, shared
			}
		}
	}
	return best
}

// present returns the names that are keys of object, each once.
func present(object map[string]any, names []string) (keys []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if _, found := object[name]; found && !seen[name] {
			keys = append(keys, name)
			seen[name] = true
		}
	}
	return keys
}
