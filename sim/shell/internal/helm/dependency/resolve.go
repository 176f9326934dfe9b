package dependency

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/registry"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
	"oplab/sim/shell/internal/helm/repository"
)

// resolve returns the entries of the lock file, each with the newest version that is allowed.
// It follows Helm's resolver.Resolve.
func (m Manager) resolve(wanted []*chart.Dependency) ([]*chart.Dependency, error) {
	locked := []*chart.Dependency{}
	var unmet []string
	var shortfalls string
	for _, d := range wanted {
		if _, err := semver.NewConstraint(d.Version); err != nil {
			return nil, fmt.Errorf("dependency %q has an invalid version/constraint format: %w", d.Name, err)
		}
		entry := &chart.Dependency{Name: d.Name, Repository: d.Repository, Version: d.Version}
		locked = append(locked, entry)
		if d.Repository == "" {
			// The chart is kept in the charts folder by hand, so its range of versions stays in the lock file.
			if _, err := m.folderOf(d); err != nil {
				return nil, err
			}
			continue
		}
		versions, shortfall, err := m.versionsOf(d)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(versions, func(version string) bool { return allows(d, version) }); i >= 0 {
			entry.Version = versions[i]
			continue
		}
		unmet = append(unmet, fmt.Sprintf("%q (repository %q, version %q)", d.Name, d.Repository, d.Version))
		shortfalls += shortfall
	}
	if len(unmet) > 0 {
		return nil, fmt.Errorf("can't get a valid version for %d subchart(s): %s. Make sure a matching chart version "+
			"exists in the repo, or change the version constraint in Chart.yaml%s",
			len(unmet), strings.Join(unmet, ", "), shortfalls)
	}
	return locked, nil
}

// versionsOf returns the versions that a dependency's repository has, newest first.
// It also returns the line that [repository.Shortfall] describes.
func (m Manager) versionsOf(d *chart.Dependency) (versions []string, shortfall string, err error) {
	switch {
	case isLocal(d):
		c, err := m.loadLocal(d)
		if err != nil {
			return nil, "", err
		}
		return []string{c.Metadata.Version}, "", nil
	case registry.IsOCI(d.Repository):
		tags, err := m.Repositories.Tags(registryAddress(d))
		return tags, repository.TagShortfall(registryAddress(d), tags), err
	}
	index, err := m.Repositories.Index(d.Repository)
	if err != nil {
		return nil, "", err
	}
	versions = repository.Versions(index, d.Name)
	shortfall = repository.Shortfall(d.Repository, index)
	if len(versions) == 0 {
		return nil, "", fmt.Errorf("%s chart not found in repo %s%s", d.Name, d.Repository, shortfall)
	}
	return versions, shortfall, nil
}

func registryAddress(d *chart.Dependency) string {
	return strings.TrimSuffix(d.Repository, "/") + "/" + d.Name
}

// allows reports whether a version is in a dependency's range.
func allows(d *chart.Dependency, text string) bool {
	allowed, err := semver.NewConstraint(d.Version)
	if err != nil {
		return false
	}
	version, err := semver.NewVersion(text)
	return err == nil && allowed.Check(version)
}

// folderOf returns the folder of a dependency that has a file:// repository, or no repository.
func (m Manager) folderOf(d *chart.Dependency) (string, error) {
	folder := path.Join(m.Dir, chartutil.ChartsDir, d.Name)
	if isLocal(d) {
		folder = memfs.Abs(m.Dir, strings.TrimPrefix(d.Repository, localScheme))
	}
	if !chartfs.Exists(m.Files, folder) {
		return "", fmt.Errorf("directory %s not found", folder)
	}
	return folder, nil
}

func (m Manager) loadLocal(d *chart.Dependency) (*chart.Chart, error) {
	folder, err := m.folderOf(d)
	if err != nil {
		return nil, err
	}
	if entry, _ := m.Files.Stat(folder); !entry.IsDir {
		return nil, errors.New("Chart.yaml file is missing") //nolint:staticcheck // These are Helm's words.
	}
	return chartfs.Load(m.Files, folder)
}
