package sim

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/fidelity"
	"oplab/sim/internal/operators"
)

var updateDocs = flag.Bool("update-docs", false, "rewrite the docs' lists of what is not simulated")

var generatedPart = regexp.MustCompile(`(?s)(<!-- Generated.*?-->\n).*(<!-- End -->)`)

func TestTheDocsListWhatIsNotSimulated(t *testing.T) {
	for path, want := range map[string]string{
		"../docs/fidelity.md":  builtinTable(),
		"../docs/operators.md": operatorTable(t),
	} {
		text, err := os.ReadFile(path)
		if err != nil || !generatedPart.Match(text) {
			t.Fatalf("%s has no generated part: %v", path, err)
		}
		updated := generatedPart.ReplaceAllString(string(text), "${1}\n"+want+"\n${2}")
		if *updateDocs {
			err = os.WriteFile(path, []byte(updated), 0o644)
		} else if updated != string(text) {
			err = fmt.Errorf("%s is out of date; run this test with -update-docs", path)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func builtinTable() string {
	var idle []string
	byType := map[string][]string{}
	var visit func(*fidelity.Field)
	visit = func(field *fidelity.Field) {
		if _, seen := byType[field.Type]; seen || field.Type == "" {
			return
		}
		byType[field.Type] = nil
		for _, name := range slices.Sorted(maps.Keys(field.Children)) {
			if entry := entryFor(name, field.Children[name]); entry != "" {
				byType[field.Type] = append(byType[field.Type], entry)
			}
			visit(field.Children[name])
		}
	}
	for name := range apiserver.BuiltinTypes() {
		kind := system().Simulated().Kinds[name]
		if kind.Idle != "" {
			idle = append(idle, name.Kind)
		}
		visit(kind.Fields)
	}
	table := "| Type | Not simulated |\n|---|---|\n" + row("Whole kinds", idle)
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		table += row(name, byType[name])
	}
	return table
}

func operatorTable(t *testing.T) string {
	crds, err := operators.RealCRDs()
	if err != nil {
		t.Fatal(err)
	}
	table := "| Kind | Not simulated in its `spec` |\n|---|---|\n"
	var whole []string
	for _, crd := range crds {
		if crd.Simulated.Idle != "" {
			continue
		}
		if text := summarize(cmp.Or(crd.Simulated.Fields.Children["spec"], &fidelity.Field{})); text != "" {
			table += fmt.Sprintf("| %s | %s |\n", crd.Kind.Kind, text)
		} else {
			whole = append(whole, crd.Kind.Kind)
		}
	}
	return table + fmt.Sprintf("| %s | Nothing |\n", strings.Join(whole, ", "))
}

// summarize names the fields that are not simulated or, if they are the majority, the fields that are.
func summarize(spec *fidelity.Field) string {
	var ignored, simulated, partly []string
	for _, name := range slices.Sorted(maps.Keys(spec.Children)) {
		switch child := spec.Children[name]; {
		case child.Ignored:
			ignored = append(ignored, name)
		case isPartial(child):
			partly = append(partly, name)
			fallthrough
		default:
			simulated = append(simulated, name)
		}
	}
	var parts []string
	if len(ignored) > len(simulated) && len(simulated) > 0 {
		parts = append(parts, "everything except "+strings.Join(simulated, ", "))
	} else if len(ignored) > 0 {
		parts = append(parts, strings.Join(ignored, ", "))
	}
	if len(partly) > 0 {
		parts = append(parts, "parts of "+strings.Join(partly, ", "))
	}
	return strings.Join(parts, "; ")
}

func isPartial(field *fidelity.Field) bool {
	children := slices.Collect(maps.Values(field.Children))
	return field.Ignored || field.IgnoredValues != nil || slices.ContainsFunc(children, isPartial)
}

func entryFor(name string, field *fidelity.Field) string {
	switch {
	case field.Ignored:
		return name
	case field.Values != nil:
		return fmt.Sprintf("%s (except %s)", name, strings.Join(field.Values, ", "))
	}
	return ""
}

func row(name string, entries []string) string {
	if len(entries) == 0 {
		return ""
	}
	slices.Sort(entries)
	return fmt.Sprintf("| %s | %s |\n", name, strings.Join(entries, ", "))
}
