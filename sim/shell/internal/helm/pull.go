package helm

import (
	"fmt"
	"path"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/cmd/require"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
	"oplab/sim/shell/internal/helm/repository"
)

// pulling holds the flags of helm pull.
type pulling struct {
	source                source
	untar                 bool
	destination, untarDir string
}

func pullCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "pull [chart URL | repo/chartname] [...]",
		Aliases: []string{"fetch"},
		Short:   "download a chart into your files",
		Args:    require.MinimumNArgs(1),
	}
	p := &pulling{}
	flags := cmd.Flags()
	p.source.addFlags(flags)
	flags.StringVarP(&p.destination, "destination", "d", ".", "the folder for the chart")
	flags.BoolVar(&p.untar, "untar", false, "unpack the chart, and keep no .tgz file")
	flags.StringVar(&p.untarDir, "untardir", ".", "with --untar, a folder inside the destination")
	cmd.RunE = func(_ *cobra.Command, references []string) error {
		for _, reference := range references {
			if err := p.pull(h, reference); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

// pull follows action.Pull.Run.
func (p *pulling) pull(h *helm, reference string) error {
	archive, url, err := h.repositories.Download(reference, p.source.resolved())
	if err != nil {
		return err
	}
	if p.untar {
		err = p.unpack(h, reference, archive)
	} else {
		err = p.save(h, archive)
	}
	if err == nil && repository.IsCopy(url) {
		h.Warn("oplab: " + archive.Name + " is the lab's simplified copy of the chart. " +
			"For a real cluster, pull the chart outside the lab.")
	}
	return err
}

// save needs the destination to exist, which --untar does not.
func (p *pulling) save(h *helm, archive chartfs.Archive) error {
	target := path.Join(p.destination, archive.Name)
	if !chartfs.Exists(h.Files, path.Dir(target)) {
		return fmt.Errorf("open %s: no such file or directory", target)
	}
	return chartfs.Write(h.Files, target, archive.Data)
}

func (p *pulling) unpack(h *helm, reference string, archive chartfs.Archive) error {
	dir := memfs.Abs(p.destination, p.untarDir)
	// Helm reserves the last part of the reference. For an address, that is not the folder that the chart goes into.
	reserved := path.Join(dir, path.Base(reference))
	if chartfs.Exists(h.Files, reserved) {
		return fmt.Errorf("failed to untar: a file or directory with the name %s already exists", reserved)
	}
	if err := chartfs.MkdirAll(h.Files, reserved); err != nil {
		return fmt.Errorf("failed to untar (mkdir): %w", err)
	}
	_, err := chartfs.Expand(h.Files, dir, archive.Data)
	return err
}
