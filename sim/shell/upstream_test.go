package shell_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// realCRDs holds upstream's own CRDs. It is not part of this repository.
const realCRDs = "../../../shared/real-crds/"

// Each scenario's first command installs its operator. Upstream's CRDs then replace the lab's CRDs,
// and the remaining commands must print the same output.
func TestOperatorsOnUpstreamCRDs(t *testing.T) {
	if _, err := os.Stat(realCRDs); err != nil || testing.Short() {
		t.Skip("it needs the upstream CRDs, and takes a while")
	}
	for _, scenario := range []string{
		"cert-manager-issuing", "cert-manager-faults", "cert-manager-secret",
		"cnpg-bring-up", "cnpg-failover", "cnpg-operator-down", "cnpg-settings", "cnpg-upgrade", "cnpg-backup",
	} {
		project := "cert-manager"
		if strings.HasPrefix(scenario, "cnpg") {
			project = "cloudnative-pg"
		}
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile("testdata/operators/" + scenario + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			paths, _ := filepath.Glob(realCRDs + project + "/*.yaml")
			for _, path := range paths {
				data, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				archive.Files = append(archive.Files, txtar.File{Name: "upstream/" + filepath.Base(path), Data: data})
			}
			parts := strings.SplitN(string(archive.Comment), "\n$ ", 3)
			const swap = "kubectl apply --server-side --force-conflicts --field-manager=upstream -f upstream"
			// An upgrade of the chart restores the lab's CRDs, so it is followed by another swap.
			rest := strings.ReplaceAll(parts[2], "--reuse-values > /dev/null",
				"--reuse-values --force-conflicts > /dev/null; "+swap+" > /dev/null")
			swapStep := fmt.Sprintf("%s | wc -l\n%d", swap, len(paths))
			archive.Comment = []byte(strings.Join([]string{parts[0], parts[1], swapStep, rest}, "\n$ "))
			_, want, got := replay(t, archive)
			compare(t, want, got, masked)
		})
	}
}
