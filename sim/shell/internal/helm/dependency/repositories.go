package dependency

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"

	"oplab/sim/shell/internal/helm/repository"
)

const localScheme = "file://"

func isLocal(d *chart.Dependency) bool { return strings.HasPrefix(d.Repository, localScheme) }

// isIndexed reports whether a dependency comes from a repository that has an index.
func isIndexed(d *chart.Dependency) bool {
	return d.Repository != "" && !isLocal(d) && !registry.IsOCI(d.Repository)
}

// expandAliases replaces @NAME and alias:NAME with the address of the added repository, and checks that each other
// repository is an address or an existing folder. It follows Manager.resolveRepoNames.
func (m Manager) expandAliases(wanted []*chart.Dependency, added *repo.File) error {
	var unknown []string
	for _, d := range wanted {
		if isLocal(d) {
			if _, err := m.folderOf(d); err != nil {
				return err
			}
		}
		if !isIndexed(d) {
			continue
		}
		if entry := added.Get(aliasIn(d.Repository)); entry != nil {
			d.Repository = entry.URL
		} else if _, err := url.ParseRequestURI(d.Repository); err != nil {
			unknown = append(unknown, d.Repository)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	message := "no repository definition for " + strings.Join(unknown, ", ") + ". Please add them via 'helm repo add'"
	isBareName := func(name string) bool { return aliasIn(name) == "" && !strings.Contains(name, "//") }
	if slices.ContainsFunc(unknown, isBareName) {
		message += "\n" + `Note that repositories must be URLs or aliases. For example, to refer to the "example"` +
			"\n" + `repository, use "https://charts.example.com/" or "@example" instead of` +
			"\n" + `"example". Don't forget to add the repo, too ('helm repo add').`
	}
	return errors.New(message)
}

// aliasIn returns the name in @NAME or alias:NAME. It is empty for any other text.
func aliasIn(text string) string {
	for _, prefix := range []string{"@", "alias:"} {
		if name, isAlias := strings.CutPrefix(text, prefix); isAlias {
			return name
		}
	}
	return ""
}

// unmanaged returns the repository of each dependency for which helm repo add has not been run.
func unmanaged(dependencies []*chart.Dependency, added *repo.File) (urls []string) {
	for _, d := range dependencies {
		isAdded := slices.ContainsFunc(added.Repositories, func(entry *repo.Entry) bool {
			return path.Clean(entry.URL) == path.Clean(d.Repository)
		})
		if isIndexed(d) && !isAdded {
			urls = append(urls, d.Repository)
		}
	}
	return urls
}

func (m Manager) refreshUnmanaged(urls []string) {
	if m.SkipRefresh || len(urls) == 0 {
		return
	}
	m.printLine("Getting updates for unmanaged Helm repositories...")
	for _, address := range slices.Compact(slices.Sorted(slices.Values(urls))) {
		m.refresh(address, address)
	}
}

func (m Manager) refreshAdded(added *repo.File) {
	if m.SkipRefresh || len(added.Repositories) == 0 {
		return
	}
	m.printLine("Hang tight while we grab the latest from your chart repositories...")
	for _, entry := range added.Repositories {
		m.refresh(entry.Name, entry.URL)
	}
	m.printLine("Update Complete. ⎈Happy Helming!⎈")
}

// refresh says whether a repository can be reached. A failure matters only if a dependency needs that repository.
func (m Manager) refresh(name, address string) {
	if _, err := m.Repositories.Index(address); err != nil {
		m.printLine("...Unable to get an update from the %q chart repository:\n\t%s", name, repository.ErrOffline)
		return
	}
	m.printLine("...Successfully got an update from the %q chart repository", name)
}
