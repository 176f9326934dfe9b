package helm

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/cmd/require"
	"sigs.k8s.io/yaml"

	"oplab/sim/shell/internal/helm/chartfs"
)

// chartPart is a part of a chart that a subcommand of helm show prints.
type chartPart struct {
	name, short string
	// texts is nil for the subcommand that prints all the parts.
	texts func(*chart.Chart) []string
}

var chartParts = []chartPart{
	{"chart", "show the chart's Chart.yaml", func(c *chart.Chart) []string {
		text, _ := yaml.Marshal(c.Metadata)
		return []string{string(text)}
	}},
	{"values", "show the chart's default values", func(c *chart.Chart) []string {
		return contents(c, "values.yaml")
	}},
	{"readme", "show the chart's README", func(c *chart.Chart) []string {
		return contents(c, "readme.md", "readme.txt", "readme")
	}},
	{"crds", "show the CRDs in the chart's crds folder", func(c *chart.Chart) (texts []string) {
		for _, crd := range c.CRDObjects() {
			texts = append(texts, "---\n"+strings.TrimPrefix(string(crd.File.Data), "---\n"))
		}
		return texts
	}},
	{name: "all", short: "show all of those"},
}

func showCommand(h *helm) *cobra.Command {
	show := group("show", "show what is in a chart")
	show.Aliases = []string{"inspect"}
	for _, wanted := range chartParts {
		cmd := &cobra.Command{Use: wanted.name + " CHART", Short: wanted.short, Args: require.ExactArgs(1)}
		var from source
		from.addFlags(cmd.Flags())
		cmd.RunE = func(_ *cobra.Command, args []string) error {
			h.repositories.Progress = h.Stderr
			c, err := loadChart(h, args[0], from, chartfs.Load)
			if err != nil {
				return err
			}
			printChart(h, c, wanted)
			return nil
		}
		show.AddCommand(cmd)
	}
	return show
}

func printChart(h *helm, c *chart.Chart, wanted chartPart) {
	all := wanted.texts == nil
	for _, part := range chartParts {
		if part.texts == nil || !all && part.name != wanted.name {
			continue
		}
		for _, text := range part.texts(c) {
			if all && (part.name == "values" || part.name == "readme") {
				h.printLine("---")
			}
			h.printLine("%s", text)
		}
	}
}

// contents returns the first of a chart's files that has one of the names, ignoring case.
func contents(c *chart.Chart, names ...string) []string {
	for _, file := range c.Raw {
		if slices.Contains(names, strings.ToLower(file.Name)) {
			return []string{string(file.Data)}
		}
	}
	return nil
}
