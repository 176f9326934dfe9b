package sim_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	explain "k8s.io/kubectl/pkg/explain/v2"

	"oplab/sim"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/operators"
)

// realCRDs has a folder of upstream CRDs for each project, with samples in a subfolder.
// It is not part of this repository.
const realCRDs = "../../shared/real-crds"

func applyFiles(t *testing.T, c *sim.Cluster, pattern string) int {
	files, err := filepath.Glob(pattern)
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		apply(t, c, string(data))
	}
	return len(files)
}

func TestRealCRDsInstallExplainThemselvesAndAcceptTheirSamples(t *testing.T) {
	projects, err := os.ReadDir(realCRDs)
	if err != nil || testing.Short() {
		t.Skip("it needs the upstream CRDs, and takes a while")
	}
	for _, project := range projects {
		t.Run(project.Name(), func(t *testing.T) {
			c, folder := empty.Fork(), filepath.Join(realCRDs, project.Name())
			for _, namespace := range []string{"argocd", "monitoring"} {
				apply(t, c, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
			}
			files := applyFiles(t, c, folder+"/*.yaml")
			applyFiles(t, c, folder+"/samples/*.yaml")

			definitions := viewOf(c).List(custom.Definitions, "")
			if len(definitions) != files || files == 0 {
				t.Fatalf("%d files made %d CRDs", files, len(definitions))
			}
			for _, crd := range definitions {
				if !crd.Condition("Established") {
					t.Errorf("%s is not established", crd.Name)
				}
				for _, served := range custom.Read(crd).Resources {
					var text strings.Builder
					schemas := clientOf(c).Discovery().OpenAPIV3()
					must(t, explain.PrintModelDescription(
						[]string{"spec"}, &text, schemas, served.GroupVersionResource, false, 0, "plaintext"))
					if !strings.Contains(text.String(), served.Kind) || !strings.Contains(text.String(), "FIELDS:") {
						t.Errorf("%s is explained as %.300s", crd.Name, &text)
					}
				}
			}
		})
	}
}

func TestASecondClusterDoesNotCompileACRDAgain(t *testing.T) {
	compiled := func(seed uint64, manifest string) *custom.Version {
		c := sim.New(sim.Options{Seed: seed})
		apply(t, c, manifest)
		versions, err := custom.Read(viewOf(c).List(custom.Definitions, "")[0]).Compile()
		must(t, err)
		return versions["v1"]
	}
	manifest, err := operators.Fetch(cnpg+"cluster-crd.yaml", nil)
	must(t, err)
	first := compiled(1, string(manifest))
	if first == nil || first != compiled(2, string(manifest)) {
		t.Error("the same CRD was compiled twice")
	}
	if first == compiled(3, strings.Replace(string(manifest), "type: integer", "type: number", 1)) {
		t.Error("a changed CRD was not compiled")
	}
}
