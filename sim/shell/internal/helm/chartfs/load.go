package chartfs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

	"oplab/internal/terminal/memfs"
)

// Load returns the chart in a folder or in an archive. It follows Load in Helm's pkg/chart/v2/loader.
func Load(files memfs.Files, name string) (*chart.Chart, error) {
	entry, err := Stat(files, name)
	if err != nil {
		return nil, err
	}
	if entry.IsDir {
		return loadDir(files, name)
	}
	data, err := Read(files, name)
	if err != nil {
		return nil, err
	}
	return LoadArchive(name, data)
}

// LoadSupported is like [Load], but it also checks the chart's apiVersion, as the commands that install or package
// a chart do. It follows Load in Helm's pkg/chart/loader.
func LoadSupported(files memfs.Files, name string) (*chart.Chart, error) {
	if entry, _ := files.Stat(name); entry.IsDir {
		chartfile := path.Join(name, chartutil.ChartfileName)
		data, err := Read(files, chartfile)
		if err != nil {
			return nil, fmt.Errorf("unable to detect chart at %s: %w", chartfile, err)
		}
		var declared struct{ APIVersion string }
		if err := yaml.Unmarshal(data, &declared); err != nil {
			return nil, fmt.Errorf("cannot load Chart.yaml: %w", err)
		}
	}
	c, err := Load(files, name)
	if err != nil {
		return nil, err
	}
	switch c.Metadata.APIVersion {
	case chart.APIVersionV1, chart.APIVersionV2:
		return c, nil
	case "v3": // Helm recognizes this version, but cannot use it yet.
		return nil, errors.New("invalid chart apiVersion")
	}
	return nil, errors.New("unsupported chart version")
}

// LoadArchive returns the chart in the contents of a .tgz file. The file's name is for errors.
func LoadArchive(name string, data []byte) (*chart.Chart, error) {
	if err := checkGzip(name, data); err != nil {
		return nil, err
	}
	contents, err := unpack(data)
	if err != nil {
		return nil, err
	}
	return parse(contents)
}

// checkGzip follows archive.EnsureArchive, which guesses the type from a block of 512 bytes.
func checkGzip(name string, data []byte) error {
	var block [512]byte
	copy(block[:], data)
	switch extension := path.Ext(name); {
	case bytes.HasPrefix(data, []byte("\x1f\x8b\x08")):
		return nil
	case extension == ".yaml" || extension == ".yml":
		return fmt.Errorf("file '%s' seems to be a YAML file, but expected a gzipped archive", name)
	}
	guess := http.DetectContentType(block[:])
	return fmt.Errorf("file '%s' does not appear to be a gzipped archive; got '%s'", name, guess)
}

func loadDir(files memfs.Files, dir string) (*chart.Chart, error) {
	text, _ := files.ReadFile(path.Join(dir, ignore.HelmIgnore)) // The file is optional.
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	contents, err := readDir(files, dir, ".", rules)
	if err != nil {
		return nil, err
	}
	left := allowance{maxUnpacked}
	for _, file := range contents {
		if err := left.chargeIfSubchart(file.Name, bytes.NewReader(file.Data), 0); err != nil {
			return nil, err
		}
	}
	return parse(contents)
}

// readDir returns the files under one folder of the chart at root, apart from those that .helmignore names.
func readDir(files memfs.Files, root, dir string, rules *ignore.Rules) ([]*archive.BufferedFile, error) {
	entries, err := files.ReadDir(path.Join(root, dir))
	if err != nil {
		return nil, err
	}
	var contents []*archive.BufferedFile
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case rules.Ignore(name, entry.Info()):
		case entry.IsDir:
			inner, err := readDir(files, root, name, rules)
			if err != nil {
				return nil, err
			}
			contents = append(contents, inner...)
		default:
			data, err := Read(files, path.Join(root, name))
			if err != nil {
				return nil, err
			}
			data = bytes.TrimPrefix(data, []byte("\ufeff"))
			contents = append(contents, &archive.BufferedFile{Name: name, Data: data})
		}
	}
	return contents, nil
}

func parse(contents []*archive.BufferedFile) (*chart.Chart, error) {
	c, err := loader.LoadFiles(contents)
	if err != nil {
		return nil, err
	}
	sortSubcharts(c)
	return c, nil
}

// sortSubcharts replaces the order that Helm takes from a map, so that archives and messages are the same each time.
func sortSubcharts(c *chart.Chart) {
	slices.SortFunc(c.Dependencies(), func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	for _, subchart := range c.Dependencies() {
		sortSubcharts(subchart)
	}
}
