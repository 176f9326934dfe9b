package operators

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/operators/kit"
)

// Published returns the files and charts of the offline web that install something. It parses them all, which is slow.
func Published() (*observe.Catalog, error) {
	catalog := &observe.Catalog{}
	for _, address := range slices.Sorted(maps.Keys(web())) {
		var err error
		switch {
		case path.Ext(address) == ".tgz" || strings.HasPrefix(address, "oci://"):
			err = addChart(catalog, address)
		case installsAProject(address):
			err = addFile(catalog, address)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", address, err)
		}
	}
	return catalog, nil
}

// installsAProject reports whether an address holds the lab's simplified copy of a real project's manifest.
// It is false for samples, and for the lab's own operators, which are complete.
func installsAProject(address string) bool {
	inFolder := func(name string) bool { return strings.HasPrefix(address, site+name+"/") }
	if inFolder("git") || slices.ContainsFunc(ownPackages, inFolder) {
		return false
	}
	return path.Ext(address) == ".yaml" && !slices.Contains([]string{"index.yaml", "sample.yaml"}, path.Base(address))
}

func addFile(catalog *observe.Catalog, address string) error {
	objects, err := kit.Objects(web()[address])
	if err != nil {
		return err
	}
	for _, obj := range objects {
		if err := setDefaults(obj); err != nil {
			return err
		}
	}
	file := observe.CatalogFile{Address: address, LabOnly: strings.HasPrefix(address, site), Objects: objects}
	catalog.Files = append(catalog.Files, file)
	return nil
}

func setDefaults(obj *unstructured.Unstructured) error {
	kinds.All()
	if !kinds.Scheme.Recognizes(obj.GroupVersionKind()) {
		return nil
	}
	typed, err := kinds.Scheme.New(obj.GroupVersionKind())
	if err != nil {
		return err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed); err != nil {
		return err
	}
	kinds.Scheme.Default(typed)
	obj.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	return err
}

func addChart(catalog *observe.Catalog, address string) error {
	archive, err := web()[address]()
	if err != nil {
		return err
	}
	loaded, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	chart := observe.CatalogChart{
		Name: loaded.Name(), Version: loaded.Metadata.Version, Templates: map[string]string{},
		Address: strings.TrimSuffix(address, ":"+loaded.Metadata.Version), LabOnly: strings.HasPrefix(address, site),
	}
	for _, repository := range repositories {
		if strings.HasPrefix(address, repository.URL+"/") {
			chart.Address = repository.URL
			chart.Alias = repository.Alias
		}
	}
	for _, template := range loaded.Templates {
		chart.Templates[template.Name] = string(template.Data)
	}
	catalog.Charts = append(catalog.Charts, chart)
	return nil
}
