// Package layout_test holds the rules that span the whole source tree.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var root = os.DirFS("../..")

// sources returns the project's own code, without its tests.
func sources(t *testing.T, extensions ...string) map[string]string {
	found := map[string]string{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if err != nil || !slices.Contains(extensions, path.Ext(name)) || strings.HasSuffix(name, "_test.go") {
			return err
		}
		data, err := fs.ReadFile(root, name)
		found[name] = string(data)
		return err
	})
	if err != nil || len(found) == 0 {
		t.Fatalf("found %d files: %v", len(found), err)
	}
	return found
}

func TestImportsPointOneWay(t *testing.T) {
	rules := []struct{ in, mayNotImport, because string }{
		{`^(sim|lessons|web|internal|static)/`, `^oplab/cmd`, "cmd is only wiring"},
		{`^(sim|lessons|internal)/`, `^oplab/(web|static)|templ$|/chi/|websocket`, "only web knows of pages"},
		{`^(sim|internal)/`, `^oplab/lessons`, "the engine is built on the simulator"},
		{`^sim/`, `^oplab/internal/(lesson/|text/prose)`, "the simulator knows no lesson"},
		{`^sim/(internal/|[^/]*$)`, `^oplab/sim/shell|kubectl/pkg/cmd`, "a cluster needs no shell"},
		{`^internal/`, `^oplab/sim`, "shared types sit below the simulator"},
		{`^sim/internal/`, `^(math/rand|crypto/rand|os|os/exec)$`, "a cluster's only inputs are its seed and its requests"},
	}
	for name, source := range sources(t, ".go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range rules {
			for _, imported := range file.Imports {
				target := strings.Trim(imported.Path.Value, `"`)
				if regexp.MustCompile(rule.in).MatchString(name) && regexp.MustCompile(rule.mayNotImport).MatchString(target) {
					t.Errorf("%s imports %s, but %s", name, target, rule.because)
				}
			}
		}
	}
}

func TestNoCodeNamesALesson(t *testing.T) {
	var names []string
	for name := range sources(t, ".yaml") {
		if path.Base(name) == "lesson.yaml" {
			names = append(names, path.Base(path.Dir(name)))
		}
	}
	if len(names) == 0 {
		t.Fatal("found no lessons")
	}
	mention := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\b`)
	for name, source := range sources(t, ".go", ".templ", ".js", ".css") {
		if found := mention.FindString(source); found != "" {
			t.Errorf("%s names %q", name, found)
		}
	}
}
