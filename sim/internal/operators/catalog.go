// Package operators is the catalog: what known images do when they run, and the offline web
// that serves their manifests.
package operators

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"oplab/internal/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/argocd"
	"oplab/sim/internal/operators/cnpg"
)

// Programs returns every image that does more than just run.
func Programs() []*loop.Program {
	return []*loop.Program{
		cnpg.Operator(),
		cnpg.InstanceManager(),
		{Name: "missing", Image: observe.Image{Repository: "oplab.example/missing"}, Unpullable: true},
		{Name: "crash", Image: observe.Image{Repository: "oplab.example/crash"}, Start: func(c *loop.Context) error {
			c.Log("error", "this image always exits with an error")
			return errors.New("it exited with an error")
		}},
	}
}

// sites maps the start of an address to the files under it.
var sites = map[string]fs.FS{
	"https://oplab.example/argo-cd/":        argocd.Manifests,
	"https://oplab.example/cloudnative-pg/": cnpg.Manifests,
}

// Fetch returns the file at an address of the offline web. Its error lists the addresses that exist.
func Fetch(url string) ([]byte, error) {
	const folder = "manifests/"
	var known []string
	for _, site := range slices.Sorted(maps.Keys(sites)) {
		files, err := fs.Glob(sites[site], folder+"*")
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			address := site + strings.TrimPrefix(file, folder)
			if address == url {
				return fs.ReadFile(sites[site], file)
			}
			known = append(known, address)
		}
	}
	return nil, fmt.Errorf("unable to read URL %q: the lab has no internet, only these addresses:\n  %s", url, strings.Join(known, "\n  "))
}
