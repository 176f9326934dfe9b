package helm

import (
	"fmt"
	"path"
	"strings"

	"github.com/spf13/pflag"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
	"oplab/sim/shell/internal/helm/repository"
)

// source holds the flags that choose among a repository's charts.
type source struct {
	repository.Source
	devel bool
}

func (s *source) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.Version, "version", "", "a version, or a range such as ^1.0; the default is the latest")
	flags.StringVar(&s.URL, "repo", "", "the address of the chart's repository, in place of helm repo add")
	addDevelFlag(flags, &s.devel)
}

// anyVersion is a range that includes pre-releases.
const anyVersion = ">0.0.0-0"

func (s *source) resolved() repository.Source {
	if s.Version == "" && s.devel {
		return repository.Source{Version: anyVersion, URL: s.URL}
	}
	return s.Source
}

// loadFunc loads a chart from the learner's files.
type loadFunc func(files memfs.Files, name string) (*chart.Chart, error)

// loadChart returns the chart that name refers to. name is a folder, an archive, an address or REPO/NAME.
// It follows ChartPathOptions.LocateChart.
func loadChart(h *helm, name string, from source, load loadFunc) (*chart.Chart, error) {
	switch {
	case from.URL != "":
	case chartfs.Exists(h.Files, name):
		return load(h.Files, memfs.Abs(h.Dir, name))
	case path.IsAbs(name) || strings.HasPrefix(name, "."):
		return nil, fmt.Errorf("path %q not found", name)
	}
	archive, _, err := h.repositories.Download(name, from.resolved())
	if err != nil {
		return nil, err
	}
	return chartfs.LoadArchive(archive.Name, archive.Data)
}
