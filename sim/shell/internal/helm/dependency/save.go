package dependency

import (
	"fmt"
	"path"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/registry"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
	"oplab/sim/shell/internal/helm/repository"
)

// save puts an archive of each locked dependency in the charts folder, and deletes the other archives there.
// If one cannot be fetched, the folder stays as it was. It follows Manager.downloadAll.
func (m Manager) save(locked []*chart.Dependency) error {
	folder := path.Join(m.Dir, chartutil.ChartsDir)
	if entry, err := m.Files.Stat(folder); err == nil && !entry.IsDir {
		return fmt.Errorf("%q is not a directory", folder)
	}
	if err := chartfs.MkdirAll(m.Files, folder); err != nil {
		return err
	}
	m.printLine("Saving %d charts", len(locked))
	archives, err := m.fetchAll(locked)
	if err != nil {
		m.printLine("Save error occurred:  %s", err)
		return err
	}
	saved := map[string]bool{}
	for _, archive := range archives {
		if err := chartfs.Write(m.Files, path.Join(folder, archive.Name), archive.Data); err != nil {
			return err
		}
		saved[archive.Name] = true
	}
	m.printLine("Deleting outdated charts")
	return m.deleteOutdated(folder, saved, locked)
}

func (m Manager) fetchAll(locked []*chart.Dependency) (archives []chartfs.Archive, err error) {
	size := 0
	for i, d := range locked {
		// One chart can be a dependency several times, under aliases.
		isRepeat := slices.ContainsFunc(locked[:i], func(earlier *chart.Dependency) bool {
			return earlier.Name == d.Name && earlier.Version == d.Version && earlier.Repository == d.Repository
		})
		var archive chartfs.Archive
		switch {
		case d.Repository == "":
			err = m.checkKeptByHand(d)
		case isLocal(d):
			archive, err = m.packLocal(d)
		case isRepeat:
			m.printLine("Already downloaded %s from repo %s", d.Name, d.Repository)
		default:
			archive, err = m.download(d)
		}
		if err != nil {
			return nil, err
		}
		if archive.Name == "" || isRepeat {
			continue
		}
		if size += len(archive.Data); size > memfs.MaxBytes {
			return nil, memfs.ErrFull
		}
		archives = append(archives, archive)
	}
	return archives, nil
}

func (m Manager) checkKeptByHand(d *chart.Dependency) error {
	m.printLine("Dependency %s did not declare a repository. Assuming it exists in the charts directory", d.Name)
	c, err := m.loadLocal(d)
	if err != nil {
		return fmt.Errorf("unable to load chart '%s': %w", path.Join(m.Dir, chartutil.ChartsDir, d.Name), err)
	}
	if !allows(d, c.Metadata.Version) {
		return fmt.Errorf("dependency %s at version %s does not satisfy the constraint %s",
			d.Name, c.Metadata.Version, d.Version)
	}
	return nil
}

func (m Manager) packLocal(d *chart.Dependency) (chartfs.Archive, error) {
	c, err := m.loadLocal(d)
	if err != nil {
		return chartfs.Archive{}, err
	}
	if !allows(d, c.Metadata.Version) {
		return chartfs.Archive{}, fmt.Errorf("can't get a valid version for dependency %s", d.Name)
	}
	return chartfs.Pack(c, m.Now)
}

func (m Manager) download(d *chart.Dependency) (chartfs.Archive, error) {
	m.printLine("Downloading %s from repo %s", d.Name, d.Repository)
	reference, from := d.Name, repository.Source{Version: d.Version, URL: d.Repository}
	if registry.IsOCI(d.Repository) {
		reference, from.URL = registryAddress(d), ""
	}
	archive, _, err := m.Repositories.Download(reference, from)
	return archive, err
}

// deleteOutdated removes the archives that were not just saved, unless they are of a dependency with no repository.
func (m Manager) deleteOutdated(folder string, saved map[string]bool, locked []*chart.Dependency) error {
	entries, err := m.Files.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir || saved[entry.Name] {
			continue
		}
		name := path.Join(folder, entry.Name)
		c, err := chartfs.Load(m.Files, name)
		if err != nil {
			m.printLine("Could not verify %s for deletion: %s (Skipping)", name, err)
			continue
		}
		isKeptByHand := func(d *chart.Dependency) bool { return d.Repository == "" && d.Name == c.Name() }
		if slices.ContainsFunc(locked, isKeptByHand) {
			continue
		}
		if err := m.Files.Remove(name); err != nil {
			return err
		}
	}
	return nil
}
