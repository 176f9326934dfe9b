package operators

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"oplab/sim/internal/operators/argocd"
	"oplab/sim/internal/operators/charts"
	"oplab/sim/internal/operators/cnpg"
	"oplab/sim/internal/operators/hello"
)

// sites maps the start of an address to the manifests under it.
var sites = map[string]fs.FS{
	"https://oplab.example/argo-cd/":        argocd.Manifests,
	"https://oplab.example/cloudnative-pg/": cnpg.Manifests,
}

var repositories = []charts.Repository{
	{Name: "oplab", URL: "https://oplab.example/charts", Page: "https://oplab.example/charts", Charts: []charts.Chart{hello.Chart}},
}

// web maps each address to what it serves.
var web = sync.OnceValue(func() map[string]func() ([]byte, error) {
	files := charts.Files(repositories)
	for site, manifests := range sites {
		names, _ := fs.Glob(manifests, "manifests/*") // The pattern is well formed.
		for _, name := range names {
			files[site+path.Base(name)] = func() ([]byte, error) { return fs.ReadFile(manifests, name) }
		}
	}
	return files
})

// Fetch returns the file at an address of the offline web, which must not be changed. Its error lists the addresses that exist.
func Fetch(url string) ([]byte, error) {
	if file := web()[url]; file != nil {
		return file()
	}
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(web())), func(address string) bool { return path.Ext(address) == ".tgz" || address == charts.Hub })
	return nil, fmt.Errorf("unable to read URL %q: the lab has no internet, only these addresses:\n  %s", url, strings.Join(known, "\n  "))
}
