package operators

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/operators/certmanager"
	"oplab/sim/internal/operators/charts"
	"oplab/sim/internal/operators/flight"
	"oplab/sim/internal/operators/hello"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/operators/sail"
)

const (
	site = "https://oplab.example/"
	// The file at bookings depends on the cluster's outside world. All other files are the same for everyone.
	bookings = site + "flight/bookings"
)

var repositories = []charts.Repository{
	{
		Name: "cert-manager", Alias: "jetstack", URL: "https://charts.jetstack.io",
		Page: "https://artifacthub.io/packages/helm/cert-manager", Charts: []charts.Chart{certmanager.Chart},
	},
	{Name: "oplab", Alias: "oplab", URL: site + "charts", Page: site + "charts", Charts: []charts.Chart{hello.Chart}},
	{
		Name: "sail-operator", Alias: "sail-operator", URL: "https://istio-ecosystem.github.io/sail-operator",
		Page: "https://istio-ecosystem.github.io", Charts: []charts.Chart{sail.Chart},
	},
}

// web maps each address to what it serves.
var web = sync.OnceValue(func() map[string]kit.File {
	files := charts.Files(repositories)
	for _, p := range packages {
		maps.Copy(files, p.Addresses)
		files[site+p.Name+"/crds.yaml"] = p.CRDs
		files[site+p.Name+"/operator.yaml"] = p.Operator
		files[site+p.Name+"/sample.yaml"] = p.Sample
	}
	newest := certmanager.Chart.Archive(certmanager.Chart.Versions[0])
	files["oci://quay.io/jetstack/charts/cert-manager"] = newest
	for _, version := range certmanager.Chart.Versions {
		files["oci://quay.io/jetstack/charts/cert-manager:"+version.Chart] = certmanager.Chart.Archive(version)
	}
	return files
})

// Addresses returns the sorted addresses that a user might type. It leaves out those that only Helm asks for.
func Addresses() []string {
	all := append(slices.Collect(maps.Keys(web())), bookings)
	all = slices.DeleteFunc(all, func(address string) bool {
		return path.Ext(address) == ".tgz" || address == charts.Hub
	})
	slices.Sort(all)
	return all
}

// Fetch returns the file at an address of the offline web. The caller must not change the bytes.
// The argument outside may be nil. The error for an unknown address lists the most similar addresses.
func Fetch(url string, outside observe.Outside) ([]byte, error) {
	if file := web()[url]; file != nil {
		return file()
	}
	switch url {
	case bookings:
		return flight.Bookings(outside), nil
	case site, strings.TrimSuffix(site, "/"):
		return []byte(strings.Join(Addresses(), "\n") + "\n"), nil
	}
	return nil, fmt.Errorf("unable to read URL %q: the lab has no internet, only the addresses that curl %s lists%s",
		url, site, nearest(url))
}

// nearest lists the addresses in the deepest folder of url that has any.
func nearest(url string) string {
	const shortest = len("https://a.b/")
	for end := strings.LastIndex(url, "/"); end+1 >= shortest; end = strings.LastIndex(url[:end], "/") {
		near := slices.DeleteFunc(Addresses(), func(address string) bool {
			return !strings.HasPrefix(address, url[:end+1])
		})
		if len(near) > 0 {
			return ". These are the nearest:\n  " + strings.Join(near, "\n  ")
		}
	}
	return ""
}
