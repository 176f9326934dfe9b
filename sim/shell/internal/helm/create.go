package helm

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/cmd/require"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
	"oplab/sim/shell/internal/helm/generated"
)

const (
	// namePlaceholder stands for the new chart's name in a starter chart.
	namePlaceholder = "<CHARTNAME>"
	startersFolder  = memfs.Home + "/.local/share/helm/starters"
	maxChartName    = 250
)

var validChartName = regexp.MustCompile("^[a-zA-Z0-9._-]+$")

func createCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "create NAME", Short: "make a new chart to start from", Args: require.ExactArgs(1)}
	starter := cmd.Flags().StringP("starter", "p", "", "a chart to copy: an absolute path, or one in "+startersFolder)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		h.printLine("Creating %s", args[0])
		parent, name := memfs.Abs(h.Dir, path.Dir(args[0])), path.Base(args[0])
		dir := path.Join(parent, name)
		if entry, err := h.Files.Stat(dir); err == nil && !entry.IsDir {
			return fmt.Errorf("file %s already exists and is not a directory", dir)
		}
		if *starter != "" {
			return createFrom(h, dir, name, memfs.Abs(startersFolder, *starter))
		}
		return create(h, parent, name)
	}
	return cmd
}

// create follows chartutil.Create.
func create(h *helm, parent, name string) error {
	if len(name) > maxChartName {
		return fmt.Errorf("chart name must be between 1 and %d characters", maxChartName)
	}
	if !validChartName.MatchString(name) {
		return fmt.Errorf("chart name must match the regular expression %q", validChartName)
	}
	if _, err := chartfs.Stat(h.Files, parent); err != nil {
		return err
	}
	for _, file := range generated.Starter {
		target := path.Join(parent, name, file.Name)
		if chartfs.Exists(h.Files, target) {
			h.printLine("WARNING: File %q already exists. Overwriting.", target)
		}
		text := strings.ReplaceAll(file.Text, namePlaceholder, name)
		if err := chartfs.Write(h.Files, target, []byte(text)); err != nil {
			return err
		}
	}
	return chartfs.MkdirAll(h.Files, path.Join(parent, name, chartutil.ChartsDir))
}

// createFrom copies one of the learner's charts, with a new Chart.yaml. It follows chartutil.CreateFrom.
func createFrom(h *helm, dir, name, starter string) error {
	c, err := chartfs.Load(h.Files, starter)
	if err != nil {
		return fmt.Errorf("could not load %s: %w", starter, err)
	}
	c.Lock = nil
	c.Metadata = &chart.Metadata{
		APIVersion: chart.APIVersionV2, Name: name, Description: "A Helm chart for Kubernetes",
		Type: "application", Version: "0.1.0", AppVersion: "0.1.0",
	}
	contents, err := chartfs.Contents(c)
	if err != nil {
		return err
	}
	for _, subchart := range c.Dependencies() {
		packed, err := chartfs.Pack(subchart, h.Clock.Now())
		if err != nil {
			return err
		}
		contents = append(contents, &common.File{Name: path.Join(chartutil.ChartsDir, packed.Name), Data: packed.Data})
	}
	for _, file := range contents {
		data := file.Data
		if file.Name == chartutil.ValuesfileName || strings.HasPrefix(file.Name, "templates/") {
			data = bytes.ReplaceAll(data, []byte(namePlaceholder), []byte(name))
		}
		if err := chartfs.Write(h.Files, path.Join(dir, file.Name), data); err != nil {
			return err
		}
	}
	return nil
}
