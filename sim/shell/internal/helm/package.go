package helm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/Masterminds/semver/v3"
	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
)

func packageCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "package [CHART_PATH] [...]", Short: "pack a chart's folder into a .tgz file"}
	p := action.NewPackage() // It only holds the flags, because running it would use the host's files.
	flags := cmd.Flags()
	flags.StringVar(&p.Version, "version", "", "the chart's version, in place of the one in Chart.yaml")
	flags.StringVar(&p.AppVersion, "app-version", "", "the appVersion, in place of the one in Chart.yaml")
	flags.StringVarP(&p.Destination, "destination", "d", ".", "the folder for the file")
	flags.BoolVarP(&p.DependencyUpdate, "dependency-update", "u", false, "run helm dependency update first")
	cmd.RunE = func(_ *cobra.Command, names []string) error {
		if len(names) == 0 {
			return errors.New("need at least one argument, the path to the chart")
		}
		for _, name := range names {
			if err := packageChart(h, p, name); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

// packageChart follows action.Package.Run.
func packageChart(h *helm, p *action.Package, name string) error {
	entry, err := chartfs.Stat(h.Files, name)
	if err != nil {
		return err
	}
	dir := memfs.Abs(h.Dir, name)
	if p.DependencyUpdate {
		manager := newManager(h, dir)
		manager.Out = io.Discard
		if err := manager.Update(); err != nil {
			return err
		}
	}
	if !entry.IsDir {
		chartfile := path.Join(dir, chartutil.ChartfileName)
		return fmt.Errorf("unable to detect chart at %[1]s: open %[1]s: not a directory", chartfile)
	}
	c, err := chartfs.LoadSupported(h.Files, dir)
	if err != nil {
		return err
	}
	c.Metadata.Version = cmp.Or(p.Version, c.Metadata.Version)
	c.Metadata.AppVersion = cmp.Or(p.AppVersion, c.Metadata.AppVersion)
	if _, err := semver.NewVersion(c.Metadata.Version); err != nil {
		return err
	}
	if err := checkDependencies(c); err != nil {
		return err
	}
	packed, err := chartfs.Pack(c, h.Clock.Now())
	if err != nil {
		return fmt.Errorf("failed to save: %w", err)
	}
	target := path.Join(p.Destination, packed.Name)
	if p.Destination == "." {
		target = path.Join(h.Dir, packed.Name)
	}
	if entry, err := h.Files.Stat(path.Dir(target)); err == nil && !entry.IsDir {
		return fmt.Errorf("failed to save: is not a directory: %s", path.Dir(target))
	}
	if err := chartfs.Write(h.Files, target, packed.Data); err != nil {
		return fmt.Errorf("failed to save: %w", err)
	}
	h.printLine("Successfully packaged chart and saved it to: %s", target)
	return nil
}
