package tools_test

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"oplab/sim/shell/internal/tools"
)

func TestEveryToolHasHelpAndRefusesAnUnknownFlag(t *testing.T) {
	for name, tool := range tools.All {
		help := runInLab(t, nil, name+" --help")
		if help.status != 0 || !strings.Contains(help.stdout, tool.Summary) {
			t.Errorf("%s --help gave\n%s", name, help)
		}
		for _, flag := range tool.Flags {
			if !strings.Contains(help.stdout, " "+flag) {
				t.Errorf("%s --help does not list %s", name, flag)
			}
		}
		if name == "expr" {
			continue // As in GNU's expr, an unknown flag is a string.
		}
		got := runInLab(t, nil, name+" --no-such-flag")
		if got.status == 0 || !strings.Contains(got.stderr, "'--no-such-flag'") {
			t.Errorf("%s --no-such-flag gave\n%s", name, got)
		}
	}
}

func TestTheManualListsEveryToolAndShortFlag(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/tools.md")
	must(t, err)
	for name, tool := range tools.All {
		row := regexp.MustCompile("(?m)^\\| [^|]*`" + name + "\\b.*").Find(manual)
		if row == nil {
			t.Errorf("no row for %s", name)
		}
		for _, flag := range tool.Flags {
			if len(flag) == 2 && !regexp.MustCompile("[ `]"+flag+`\b`).Match(row) {
				t.Errorf("the row for %s lacks %s", name, flag)
			}
		}
	}
}

func TestToolsReachOnlyTheirCall(t *testing.T) {
	host := regexp.MustCompile(`^"(os|os/\w+|net|net/http|syscall|path/filepath|io/ioutil)"$`)
	wallClock := regexp.MustCompile(`\btime\.(Now|Since|Until|Sleep|After\w*|Tick|New\w+|Local|LoadLocation)\b`)
	top, _ := filepath.Glob("*.go")
	below, _ := filepath.Glob("*/*.go")
	for _, name := range append(top, below...) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		source, err := os.ReadFile(name)
		must(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		must(t, err)
		for _, imported := range file.Imports {
			if host.MatchString(imported.Path.Value) {
				t.Errorf("%s imports %s", name, imported.Path.Value)
			}
		}
		if use := wallClock.Find(source); use != nil {
			t.Errorf("%s uses %s", name, use)
		}
	}
}

func TestJQSeesOnlyTheCallsVariables(t *testing.T) {
	t.Setenv("ON_THE_HOST", "1")
	if got := runInLab(t, nil, `jq -n 'env.ON_THE_HOST, $ENV.ON_THE_HOST'`); got.stdout != "null\nnull\n" {
		t.Errorf("got\n%s", got)
	}
}

func TestUnifiedDiff(t *testing.T) {
	live := []byte("kind: Database\nreplicas: 1\n")
	want := "--- live\n+++ merged\n@@ -1,2 +1,2 @@\n kind: Database\n-replicas: 1\n+replicas: 3\n"
	if got := tools.UnifiedDiff("live", "merged", live, []byte("kind: Database\nreplicas: 3\n")); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := tools.UnifiedDiff("live", "merged", live, live); got != "" {
		t.Errorf("equal texts gave\n%s", got)
	}
}
