// Package formattest checks that a saved format stays the same when the Go types behind it are renamed.
package formattest

import (
	"encoding"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update-format", false, "write the keys of the saved format to its file")

// Check fails if a saved field of T has no JSON tag, or if the JSON keys of T differ from the keys listed in a file.
func Check[T any](t *testing.T, file string) {
	t.Helper()
	w := &walker{t: t, visited: map[reflect.Type]bool{}}
	w.walk(reflect.TypeFor[T](), "")
	slices.Sort(w.keys)
	keys := strings.Join(w.keys, "\n") + "\n"
	if *update {
		if err := os.WriteFile(file, []byte(keys), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listed, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if string(listed) != keys {
		t.Errorf("the saved format differs from %s. Old saves must still open: see docs/progress.md. "+
			"The keys are now:\n%s", file, keys)
	}
}

type walker struct {
	t    *testing.T
	keys []string
	// visited holds the structs that enclose the current struct, because a type may contain itself.
	visited map[reflect.Type]bool
}

func (w *walker) walk(typ reflect.Type, path string) {
	switch typ.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		w.walk(typ.Elem(), path)
	case reflect.Struct:
		isText := reflect.PointerTo(typ).Implements(reflect.TypeFor[encoding.TextMarshaler]())
		if strings.HasPrefix(typ.PkgPath(), "oplab/") && !isText && !w.visited[typ] {
			w.visited[typ] = true
			w.walkFields(typ, path)
			delete(w.visited, typ)
		}
	}
}

func (w *walker) walkFields(typ reflect.Type, path string) {
	for field := range typ.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && key == "":
			w.walk(field.Type, path) // The fields of an embedded struct are saved as fields of this struct.
		case !field.IsExported() || key == "-":
		default:
			if key == "" {
				key = field.Name
				w.t.Errorf("%s: %s.%s is saved, so its JSON tag must name its key",
					typ.PkgPath(), typ.Name(), field.Name)
			}
			w.keys = append(w.keys, path+key)
			w.walk(field.Type, path+key+".")
		}
	}
}
