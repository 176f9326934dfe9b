// Package dependency keeps a chart's charts folder in step with its Chart.yaml and its Chart.lock.
//
// It follows Helm's downloader.Manager, which uses the host's files and the network.
// Here a file:// address is a folder among the learner's files, and any other address is on the offline web.
package dependency

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
	"oplab/sim/shell/internal/helm/repository"
)

// maxDependencies is how many dependencies of one chart are resolved and saved.
const maxDependencies = 100

// Manager works on the chart in one folder.
type Manager struct {
	Dir          string
	Files        memfs.Files
	Repositories repository.Client
	Out          io.Writer
	// Now is the time for the lock file, and for the files in the archive of a file:// dependency.
	Now time.Time
	// SkipRefresh leaves out the step that reads each repository's index again.
	SkipRefresh bool
}

// Update saves the newest version of each dependency that Chart.yaml allows, and records those in the lock file.
func (m Manager) Update() error {
	c, err := m.load()
	if err != nil || c.Metadata.Dependencies == nil {
		return err
	}
	wanted := c.Metadata.Dependencies
	added, err := m.Repositories.Added()
	if err != nil {
		return err
	}
	if err := m.expandAliases(wanted, added); err != nil {
		return err
	}
	m.refreshUnmanaged(unmanaged(wanted, added))
	m.refreshAdded(added)
	locked, err := m.resolve(wanted)
	if err != nil {
		return err
	}
	if err := m.save(locked); err != nil {
		return err
	}
	lock := chart.Lock{Generated: m.Now, Digest: digest(wanted, locked), Dependencies: locked}
	if c.Lock != nil && c.Lock.Digest == lock.Digest {
		return nil
	}
	text, err := yaml.Marshal(lock)
	if err != nil {
		return err
	}
	if c.Metadata.APIVersion == chart.APIVersionV1 {
		return chartfs.Write(m.Files, path.Join(m.Dir, "requirements.lock"), text)
	}
	return chartfs.Write(m.Files, path.Join(m.Dir, "Chart.lock"), text)
}

// Build saves the versions that the lock file records. With no lock file, it does what Update does.
func (m Manager) Build() error {
	c, err := m.load()
	if err != nil {
		return err
	}
	if c.Lock == nil {
		return m.Update()
	}
	added, err := m.Repositories.Added()
	if err != nil {
		return err
	}
	if err := m.expandAliases(c.Metadata.Dependencies, added); err != nil {
		return err
	}
	if err := checkLock(c); err != nil {
		return err
	}
	if urls := unmanaged(c.Lock.Dependencies, added); len(urls) > 0 {
		return fmt.Errorf("no repository definition for %s. Please add the missing repos via 'helm repo add'",
			strings.Join(urls, ", "))
	}
	m.refreshAdded(added)
	return m.save(c.Lock.Dependencies)
}

func (m Manager) load() (*chart.Chart, error) {
	entry, err := chartfs.Stat(m.Files, m.Dir)
	if err != nil {
		return nil, fmt.Errorf("could not find %s: %w", m.Dir, err)
	}
	if !entry.IsDir {
		return nil, errors.New("only unpacked charts can be updated")
	}
	c, err := chartfs.Load(m.Files, m.Dir)
	if err == nil && len(c.Metadata.Dependencies) > maxDependencies {
		return nil, fmt.Errorf("the lab fetches at most %d dependencies of a chart; remove some from Chart.yaml",
			maxDependencies)
	}
	return c, err
}

// checkLock returns an error unless the lock file was made from the dependencies that the chart has now.
func checkLock(c *chart.Chart) error {
	wanted, locked := c.Metadata.Dependencies, c.Lock.Dependencies
	isWhole := len(locked) == len(wanted) && !slices.Contains(locked, nil)
	switch {
	case isWhole && digest(wanted, locked) == c.Lock.Digest:
		return nil
	case c.Metadata.APIVersion == chart.APIVersionV1:
		return errors.New("the lock file (requirements.lock) is out of sync with the dependencies file " +
			"(requirements.yaml). Please update the dependencies")
	}
	return errors.New("the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml). " +
		"Please update the dependencies with 'helm dependency update'")
}

// digest gives the same result as Helm's resolver.HashReq, so a real Helm accepts the lock file.
func digest(wanted, locked []*chart.Dependency) string {
	text, _ := json.Marshal([][]*chart.Dependency{wanted, locked}) // They were parsed from JSON.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

func (m Manager) printLine(format string, args ...any) {
	_, _ = fmt.Fprintf(m.Out, format+"\n", args...)
}
