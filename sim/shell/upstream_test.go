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

// Each scenario's first command installs its operator. Upstream's CRDs then replace ours, and the rest must print the same.
func TestOperatorsOnUpstreamCRDs(t *testing.T) {
	if _, err := os.Stat(realCRDs); err != nil || testing.Short() {
		t.Skip("it needs the upstream CRDs, and takes a while")
	}
	for scenario, project := range map[string]string{
		"cert-manager-issuing": "cert-manager", "cert-manager-faults": "cert-manager", "cnpg-upgrade": "cloudnative-pg", "cnpg-backup": "cloudnative-pg",
	} {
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
			swap := fmt.Sprintf("kubectl apply --server-side --force-conflicts --field-manager=upstream -f upstream | wc -l\n%d", len(paths))
			archive.Comment = []byte(strings.Join([]string{parts[0], parts[1], swap, parts[2]}, "\n$ "))
			_, want, got := replay(t, archive)
			compare(t, want, got, masked)
		})
	}
}
