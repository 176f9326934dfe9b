// Package repository finds charts in the repositories and the registries of the offline web.
package repository

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/repo/v1"
	"sigs.k8s.io/yaml"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
)

// Client has all that is needed to reach a repository.
type Client struct {
	Files memfs.Files
	Fetch func(url string) ([]byte, error)
	// Progress gets the lines that Helm prints when it has pulled a chart from a registry.
	Progress io.Writer
}

// addedFile is where Helm lists the added repositories. No index is cached, as the offline web never changes.
const addedFile = memfs.Home + "/.config/helm/repositories.yaml"

// Added returns the repositories that the learner has added.
func (c Client) Added() (*repo.File, error) {
	file := &repo.File{}
	data, err := c.Files.ReadFile(addedFile)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err = cmp.Or(err, yaml.Unmarshal(data, file)); err != nil {
		return nil, fmt.Errorf("%s: %w", addedFile, err)
	}
	file.Repositories = slices.DeleteFunc(file.Repositories, func(entry *repo.Entry) bool { return entry == nil })
	return file, nil
}

// SaveAdded replaces the list of added repositories.
func (c Client) SaveAdded(file *repo.File) error {
	data, err := yaml.Marshal(file)
	if err != nil {
		return err
	}
	return chartfs.Write(c.Files, addedFile, data)
}

// ErrOffline is the reason that a repository cannot be reached.
var ErrOffline = errors.New("the lab has no internet, " +
	"only the repositories that helm search hub --list-repo-url lists")

// Index returns the list of a repository's charts.
func (c Client) Index(url string) (*repo.IndexFile, error) {
	data, err := c.Fetch(strings.TrimSuffix(url, "/") + "/index.yaml")
	if err != nil {
		const message = "looks like %q is not a valid chart repository or cannot be reached: %w"
		return nil, fmt.Errorf(message, url, ErrOffline)
	}
	index := &repo.IndexFile{}
	return index, yaml.Unmarshal(data, index)
}

// IsCopy reports whether an address belongs to a real project, of which the lab has only a simplified part.
func IsCopy(url string) bool { return !strings.HasPrefix(url, "https://oplab.example/") }

// Shortfall returns a line to add to an error about a chart or a version that is not in a repository. The line says
// what the lab has, because the real repository may have more. It is empty for the lab's own repository.
func Shortfall(url string, index *repo.IndexFile) string {
	if !IsCopy(url) {
		return ""
	}
	var charts []string
	for _, name := range slices.Sorted(maps.Keys(index.Entries)) {
		charts = append(charts, name+" "+strings.Join(Versions(index, name), ", "))
	}
	return fmt.Sprintf("\nThe lab's copy of %s has only %s.", url, strings.Join(charts, "; "))
}

// Versions returns the versions of a chart in an index, newest first.
func Versions(index *repo.IndexFile, name string) (versions []string) {
	for _, entry := range index.Entries[name] {
		versions = append(versions, entry.Version)
	}
	return versions
}
