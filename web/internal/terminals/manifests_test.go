package terminals

import "testing"

func TestInstallAppliesCRDsBeforeOtherObjects(t *testing.T) {
	const crd, object = "kind: CustomResourceDefinition\n", "kind: Snack\n"
	withPage(t, func(p *page) {
		if err := p.manager.Install([]byte(object + "---\n# A comment.\n---\n" + crd + "---\n" + object)); err != nil {
			p.t.Fatal(err)
		}
		p.catchUp()
		p.shows("$ kubectl apply --server-side -f crds.yaml && kubectl apply -f objects.yaml\n")
		for name, want := range map[string]string{crdFile: crd, objectFile: object + "---\n" + object} {
			if got, _, _ := p.manager.Read(name); string(got) != want {
				p.t.Errorf("%s has %q, want %q", name, got, want)
			}
		}
	})
}
