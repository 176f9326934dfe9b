package layout_test

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// eachImport calls check with the path of each Go file, and with each package that the file imports.
func eachImport(t *testing.T, check func(file, imported string)) {
	for name, file := range goFiles(t) {
		for _, spec := range file.Imports {
			check(name, strings.Trim(spec.Path.Value, `"`))
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	rules := []struct{ in, mayNotImport, because string }{
		{`^(sim|lessons|web|internal|static)/`, `^oplab/cmd`, "cmd is only wiring"},
		{`^(sim|lessons|internal)/`, `^oplab/(web|static)|templ$|/chi/|websocket`, "only web knows of pages"},
		{`^(sim|internal)/`, `^oplab/lessons`, "the engine is built on the simulator"},
		{`^sim/`, `^oplab/internal/(lesson/|text/prose)`, "the simulator knows no lesson"},
		{`^sim/(internal/|[^/]*$)`, `^oplab/sim/shell|kubectl/pkg/cmd`, "a cluster needs no shell"},
		{`^internal/`, `^oplab/sim`, "shared types sit below the simulator"},
		{`^sim/internal/`, `^(math/rand|crypto/rand|os|os/exec)$`, "a cluster's only inputs are its seed and requests"},
		{`^web/internal/views/`, `^oplab/(sim|lessons)`, "the views take plain data"},
		{`^web/internal/(page|mode|session)/`, `^oplab/sim/shell|^os/exec$`, "a page's caller says where commands run"},
	}
	for _, rule := range rules {
		in, mayNotImport := regexp.MustCompile(rule.in), regexp.MustCompile(rule.mayNotImport)
		eachImport(t, func(file, imported string) {
			if in.MatchString(file) && mayNotImport.MatchString(imported) {
				t.Errorf("%s imports %s, but %s", file, imported, rule.because)
			}
		})
	}
}

// layers lists the packages under a folder from the top down, as the diagrams in docs/architecture.md do.
// A package may import only those in lower layers, so a learner's action is always followed downwards.
var layers = map[string][]string{
	"lessons/internal/": {"check exam", "engine", "save", "home load", "expr"},
	"web/internal/": {
		"webtest loadtest",
		"handlers",
		"request",
		"app socket",
		"page learners kubeconfig class replica",
		"mode store address",
		"session protocol views",
		"terminals sched memory classroom review takeaway dryrun",
		"controls progress notify secrets periodic",
	},
}

func TestEachLayerImportsOnlyLowerOnes(t *testing.T) {
	for folder, stack := range layers {
		// A subpackage belongs to its parent.
		find := func(dir string) (name string, layer int) {
			name, _, _ = strings.Cut(dir, "/")
			layer = slices.IndexFunc(stack, func(names string) bool {
				return slices.Contains(strings.Fields(names), name)
			})
			return name, layer
		}
		eachImport(t, func(file, imported string) {
			from, isInside := strings.CutPrefix(path.Dir(file), folder)
			to, importsInside := strings.CutPrefix(imported, "oplab/"+folder)
			if !isInside || !importsInside {
				return
			}
			fromName, fromLayer := find(from)
			toName, toLayer := find(to)
			switch {
			case fromLayer < 0 || toLayer < 0:
				t.Errorf("%s imports %s, and one of them is in no layer", file, imported)
			case toLayer <= fromLayer && toName != fromName:
				t.Errorf("%s imports %s, which is not in a lower layer", file, imported)
			}
		})
	}
}

func TestAPageAndTheViewsLinkNoDatabaseOrWebSocket(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "./web/internal/page", "./web/internal/views")
	list.Dir = rootDir
	linked, err := list.Output()
	if err != nil || !strings.Contains(string(linked), "oplab/web/internal/session\n") {
		t.Fatalf("go list did not list the page's packages: %v", err)
	}
	unwanted := regexp.MustCompile(`(?m)^(modernc\.org/sqlite|github\.com/jackc/pgx|github\.com/coder/websocket).*$`)
	if found := unwanted.FindAllString(string(linked), -1); found != nil {
		t.Errorf("they link %s", found)
	}
}
