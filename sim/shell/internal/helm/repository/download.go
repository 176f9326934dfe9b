package repository

import (
	"fmt"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/registry"

	"oplab/sim/shell/internal/helm/chartfs"
)

// Source chooses among the charts that have one name.
type Source struct {
	// Version is a version or a range of versions. If it is empty, the newest stable version is chosen.
	Version string
	// URL is the address of a repository that need not have been added.
	URL string
}

// Download returns the chart that a reference names, and the address that it came from. A reference is REPO/NAME or
// an address, or else a bare name if the source has a URL. It follows ChartDownloader.ResolveChartVersion.
func (c Client) Download(reference string, from Source) (_ chartfs.Archive, url string, err error) {
	switch {
	case from.URL != "":
		url, err = c.findAt(from.URL, reference, from.Version)
	case registry.IsOCI(reference):
		pulled, err := c.pull(reference, from.Version)
		return pulled, reference, err
	case strings.Contains(reference, "://"):
		url = reference
	default:
		url, err = c.findInAdded(reference, from.Version)
	}
	if err != nil {
		return chartfs.Archive{}, "", err
	}
	data, err := c.Fetch(url)
	return chartfs.Archive{Name: path.Base(url), Data: data}, url, err
}

// findAt follows repo.FindChartInRepoURL.
func (c Client) findAt(url, name, version string) (string, error) {
	index, err := c.Index(url)
	if err != nil {
		return "", err
	}
	found, err := index.Get(name, version)
	if err != nil {
		wanted := fmt.Sprintf("chart %q", name)
		if version != "" {
			wanted += fmt.Sprintf(" version %q", version)
		}
		return "", fmt.Errorf("%s not found in %s repository%s", wanted, url, Shortfall(url, index))
	}
	return found.URLs[0], nil
}

func (c Client) findInAdded(reference, version string) (string, error) {
	repoName, name, hasRepo := strings.Cut(reference, "/")
	if !hasRepo {
		return "", fmt.Errorf("non-absolute URLs should be in form of repo_name/path_to_chart, got: %s", reference)
	}
	added, err := c.Added()
	if err != nil {
		return "", err
	}
	entry := added.Get(repoName)
	if entry == nil {
		return "", fmt.Errorf("repo %s not found", repoName)
	}
	index, err := c.Index(entry.URL)
	if err != nil {
		return "", err
	}
	found, err := index.Get(name, version)
	if err != nil {
		return "", fmt.Errorf("chart %q matching %s not found in %s index. (try 'helm repo update'): %w%s",
			name, version, repoName, err, Shortfall(entry.URL, index))
	}
	return found.URLs[0], nil
}
