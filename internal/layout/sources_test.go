// Package layout_test holds the rules that span the whole source tree. docs/architecture.md explains them.
package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const rootDir = "../.."

var root = os.DirFS(rootDir)

// sources returns the text of the project's own files that have one of some extensions, by path. It leaves out tests.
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

var (
	parseOnce sync.Once
	parsed    = map[string]*ast.File{}
)

// goFiles returns the syntax of the project's Go files, by path. It leaves out tests.
func goFiles(t *testing.T) map[string]*ast.File {
	parseOnce.Do(func() {
		for name, source := range sources(t, ".go") {
			file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			parsed[name] = file
		}
	})
	return parsed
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
		if found := mention.FindString(source); found != "" && !strings.HasPrefix(name, "web/internal/webtest/") {
			t.Errorf("%s names %q", name, found)
		}
	}
}

// maxFilesPerType is the point at which a type should hand a part of its state and methods to another type.
const maxFilesPerType = 4

func TestATypesMethodsAreInAFewFiles(t *testing.T) {
	filesOf := map[string][]string{}
	for name, file := range goFiles(t) {
		for _, decl := range file.Decls {
			method, isFunc := decl.(*ast.FuncDecl)
			if !isFunc || method.Recv == nil {
				continue
			}
			key := path.Dir(name) + "." + typeName(method.Recv.List[0].Type)
			if !slices.Contains(filesOf[key], path.Base(name)) {
				filesOf[key] = append(filesOf[key], path.Base(name))
			}
		}
	}
	for key, files := range filesOf {
		if len(files) > maxFilesPerType {
			t.Errorf("the methods of %s are in %d files: %s", key, len(files), files)
		}
	}
}

// typeName returns T for a receiver such as T, *T or *T[K].
func typeName(receiver ast.Expr) (name string) {
	ast.Inspect(receiver, func(node ast.Node) bool {
		if ident, ok := node.(*ast.Ident); ok && name == "" {
			name = ident.Name
		}
		return name == ""
	})
	return name
}

func TestOnlyAProgramTunesTheRuntime(t *testing.T) {
	// A negative limit and zero threads only read the settings.
	tuning := regexp.MustCompile(`debug\.Set(GCPercent\(|MemoryLimit\([^-])|GOMAXPROCS\([^0]|heapfloor\.Reserve`)
	// A worker is a process of its own, and the others are a test's helpers and the load test's main package.
	programs := regexp.MustCompile(`^(cmd|sim/shell/internal/(worker|platform)|web/internal/loadtest|.*/\w+test)/`)
	for name, source := range sources(t, ".go") {
		if found := tuning.FindString(source); found != "" && !programs.MatchString(name) {
			t.Errorf("%s calls %s, but a library must not tune its caller's process", name, found)
		}
	}
}
