package dependency

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/gosuri/uitable"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
)

// List prints a table of the dependencies of the chart in a folder or an archive, and then names the subcharts that
// Chart.yaml does not list. It follows action.Dependency.List.
func List(out io.Writer, files memfs.Files, name string, maxWidth uint) error {
	c, err := chartfs.Load(files, name)
	if err != nil {
		return err
	}
	folder := chartsFolder{files: files, path: path.Join(name, chartutil.ChartsDir)}
	if c.Metadata.Dependencies == nil {
		_, err := fmt.Fprintf(out, "WARNING: no dependencies at %s\n", folder.path)
		return err
	}
	folder.entries, _ = files.ReadDir(folder.path) // The folder is optional, and an archive has none.
	table := uitable.New()
	table.MaxColWidth = maxWidth
	table.AddRow("NAME", "VERSION", "REPOSITORY", "STATUS")
	for _, d := range c.Metadata.Dependencies {
		table.AddRow(d.Name, d.Version, d.Repository, folder.status(c, d))
	}
	_, err = fmt.Fprintf(out, "%s\n\n%s", table, folder.warnings(c))
	return err
}

// chartsFolder is the folder that holds a chart's subcharts.
type chartsFolder struct {
	files   memfs.Files
	path    string
	entries []memfs.Entry
}

// status looks for a dependency among the archives first, and then among all the parent's subcharts.
func (f chartsFolder) status(parent *chart.Chart, d *chart.Dependency) string {
	switch archives := f.archivesOf(d.Name); {
	case len(archives) > 1:
		return "too many matches"
	case len(archives) == 1:
		c, err := chartfs.Load(f.files, path.Join(f.path, archives[0]))
		if err != nil {
			return "corrupt"
		}
		if c.Name() != d.Name {
			return "misnamed"
		}
		return versionStatus(c, d, "ok")
	}
	for _, subchart := range slices.Backward(parent.Dependencies()) {
		if subchart.Name() == d.Name {
			return versionStatus(subchart, d, "unpacked")
		}
	}
	return "missing"
}

// archivesOf returns the files that are called NAME-*.tgz. If there are several, some may belong to a chart with a
// longer name, so it returns only those that have a version after the name.
func (f chartsFolder) archivesOf(name string) []string {
	var all, versioned []string
	for _, entry := range f.entries {
		rest, hasName := strings.CutPrefix(entry.Name, name+"-")
		version, isArchive := strings.CutSuffix(rest, ".tgz")
		if !hasName || !isArchive {
			continue
		}
		all = append(all, entry.Name)
		if _, err := semver.StrictNewVersion(version); err == nil {
			versioned = append(versioned, entry.Name)
		}
	}
	if len(all) > 1 {
		return versioned
	}
	return all
}

func versionStatus(c *chart.Chart, d *chart.Dependency, ifAllowed string) string {
	if c.Metadata.Version == d.Version || allows(d, c.Metadata.Version) {
		return ifAllowed
	}
	if _, err := semver.NewConstraint(d.Version); err != nil {
		return "invalid version"
	}
	return "wrong version"
}

// warnings returns a line for each folder or archive that is not one of the parent's dependencies.
func (f chartsFolder) warnings(parent *chart.Chart) string {
	var lines strings.Builder
	for _, entry := range f.entries {
		if !entry.IsDir && path.Ext(entry.Name) != ".tgz" {
			continue
		}
		name := path.Join(f.path, entry.Name)
		c, err := chartfs.Load(f.files, name)
		isThisChart := func(d *chart.Dependency) bool { return d.Name == c.Name() }
		switch {
		case err != nil:
			fmt.Fprintf(&lines, "WARNING: %q is not a chart.\n", name)
		case !slices.ContainsFunc(parent.Metadata.Dependencies, isThisChart):
			fmt.Fprintf(&lines, "WARNING: %q is not in Chart.yaml.\n", name)
		}
	}
	return lines.String()
}
