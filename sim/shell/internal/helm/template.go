package helm

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/cmd/require"
)

func templateCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "template [NAME] [CHART]",
		Short: "print what a chart would install",
		Args:  require.MinimumNArgs(1),
	}
	i := newInstallation(h, cmd.Flags())
	only := cmd.Flags().StringArrayP("show-only", "s", nil, "print only what comes of this template")
	cmd.Flags().BoolVar(&i.IncludeCRDs, "include-crds", false, "also print the chart's crds folder")
	cmd.Flags().BoolVar(&i.IsUpgrade, "is-upgrade", false, "render as for an upgrade")
	cmd.Flags().
		StringSliceVarP((*[]string)(&i.APIVersions), "api-versions", "a", nil, "more API versions for .Capabilities")
	skipTests := cmd.Flags().Bool("skip-tests", false, "leave out the chart's tests")
	var kubeVersion string
	addKubeVersionFlag(cmd.Flags(), &kubeVersion)
	i.addNameFlags(cmd.Flags())
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if i.KubeVersion, err = parseKubeVersion(kubeVersion); err != nil {
			return err
		}
		h.repositories.Progress = h.Stderr
		i.ReleaseName = "release-name"
		i.Replace = true
		if i.DryRunStrategy == action.DryRunNone {
			i.DryRunStrategy = action.DryRunClient
		}
		rendered, err := install(h, i, args)
		switch {
		case rendered == nil:
			return err
		case err != nil && !h.debug:
			return fmt.Errorf("%w\n\nUse --debug flag to render out invalid YAML", err)
		}
		text := strings.TrimSpace(rendered.Manifest) + "\n"
		if *skipTests {
			rendered.Hooks = slices.DeleteFunc(rendered.Hooks, isTest)
		}
		if !i.DisableHooks {
			text += hooksOf(rendered)
		}
		text, missing := onlyFrom(text, *only)
		_, _ = fmt.Fprint(h.Stdout, text)
		return errors.Join(err, missing)
	}
	return cmd
}

// onlyFrom returns the documents that were rendered from templates that match the patterns.
// With no patterns, it returns all the documents.
func onlyFrom(text string, patterns []string) (string, error) {
	const heading = "---\n# Source: "
	if len(patterns) == 0 {
		return text, nil
	}
	var kept strings.Builder
	for _, pattern := range patterns {
		before := kept.Len()
		for _, document := range strings.Split("\n"+text, "\n"+heading)[1:] {
			source, _, _ := strings.Cut(document, "\n")
			_, inChart, _ := strings.Cut(source, "/")
			if matched, _ := path.Match(pattern, inChart); matched {
				kept.WriteString(heading + strings.TrimSpace(document) + "\n")
			}
		}
		if kept.Len() == before {
			return "", fmt.Errorf("could not find template %s in chart", pattern)
		}
	}
	return kept.String(), nil
}
