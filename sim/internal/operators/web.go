package operators

import (
	"fmt"
	"maps"
	"path"
	"regexp"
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
	if tags := tagsAt(url); len(tags) > 0 {
		return []byte(strings.Join(tags, "\n")), nil
	}
	switch url {
	case bookings:
		return flight.Bookings(outside), nil
	case site, strings.TrimSuffix(site, "/"):
		return []byte(strings.Join(Addresses(), "\n") + "\n"), nil
	}
	if address, release := otherRelease(url); address != "" {
		const message = "unable to read URL %q: the lab has no internet, and has release %s of this project. Use\n  %s"
		return nil, fmt.Errorf(message, url, release, address)
	}
	return nil, fmt.Errorf("unable to read URL %q: the lab has no internet, only the addresses that curl %s lists%s",
		url, site, nearest(url))
}

// tagsAt returns the versions of a chart in a registry, if url is the address of their list.
func tagsAt(url string) (tags []string) {
	chart, isList := strings.CutSuffix(url, charts.TagList)
	if !isList || !strings.HasPrefix(chart, "oci://") {
		return nil
	}
	for _, address := range Addresses() {
		if tag, isVersion := strings.CutPrefix(address, chart+":"); isVersion {
			tags = append(tags, tag)
		}
	}
	return tags
}

var releaseNumber = regexp.MustCompile(`v?\d+(\.\d+)+(-\d+(\.\d+)+)?`)

// otherRelease returns the newest address that differs from url only in its release numbers, and that release.
func otherRelease(url string) (address, release string) {
	wanted := releaseNumber.ReplaceAllString(url, "")
	for _, known := range slices.Backward(Addresses()) {
		numbers := releaseNumber.FindAllString(known, -1)
		if len(numbers) > 0 && releaseNumber.ReplaceAllString(known, "") == wanted {
			return known, numbers[len(numbers)-1]
		}
	}
	return "", ""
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
