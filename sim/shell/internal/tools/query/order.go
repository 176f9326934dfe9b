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

// Order remembers the order of objects' keys, which gojq's maps forget. An object that was read
// keeps its own. One that a filter made or changed takes that of the most similar object seen.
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

// Forget lets go of the input read so far, so that a stream does not fill memory.
func (o *Order) Forget() {
	o.exact, o.shapes, o.withKey = map[any][]string{}, map[string][]string{}, map[string][][]string{}
}

// identity is the same for two values only if they are one map, or start one array.
func identity(container any) any { return reflect.ValueOf(container).UnsafePointer() }

func signature(keys []string) string {
	return strings.Join(slices.Sorted(slices.Values(keys)), "\x00")
}

// remember takes each of an object's keys once.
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
	// The known keys come first, then the new ones as the filter names them.
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(o.mentions[a], o.mentions[b]) })
	return present(object, slices.Concat(o.closest(object, keys), keys))
}

// closest returns the shape that shares most keys with an object, and has fewest others.
func (o *Order) closest(object map[string]any, keys []string) (best []string) {
	bestShared, tried := 0, map[*string]bool{}
	for _, key := range keys[:min(len(keys), recentShapes)] {
		for _, shape := range o.withKey[key] {
			// A much larger shape is no likeness, and would be slow to check.
			if tried[&shape[0]] || len(shape) > 2*len(keys)+recentShapes {
				continue
			}
			tried[&shape[0]] = true
			if shared := len(present(object, shape)); shared > bestShared || shared == bestShared && len(shape) < len(best) {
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
			keys, seen[name] = append(keys, name), true
		}
	}
	return keys
}
