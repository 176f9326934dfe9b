package helm

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/cmd/require"
	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/yaml"

	"oplab/internal/terminal/memfs"
)

// source holds the flags that choose among a repository's charts.
type source struct{ version, repo string }

func (s *source) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(
		&s.version,
		"version",
		"",
		"the chart's version, or a range such as ^1.0; the default is the latest",
	)
	flags.StringVar(&s.repo, "repo", "", "the address of the chart's repository, in place of helm repo add")
}

// loadChart returns the chart that name refers to. name is a folder, an archive, an address or REPO/NAME.
func loadChart(h *helm, name string, from source) (*chart.Chart, error) {
	var data []byte
	entry, err := h.Files.Stat(name)
	switch {
	case from.repo != "":
		data, err = download(h, from.repo, from.repo, name, from.version)
	case entry.IsDir:
		return loadChartDir(h, name)
	case err == nil:
		data, err = h.Files.ReadFile(name)
	case path.IsAbs(name) || strings.HasPrefix(name, "."):
		return nil, fmt.Errorf("path %q not found", name)
	case strings.HasPrefix(name, "oci://") && from.version != "":
		data, err = h.Fetch(name + ":" + from.version)
	case strings.Contains(name, "://"):
		data, err = h.Fetch(name)
	default:
		data, err = downloadNamed(h, name, from.version)
	}
	if err != nil {
		return nil, err
	}
	return loader.LoadArchive(bytes.NewReader(data))
}

func loadChartDir(h *helm, dir string) (*chart.Chart, error) {
	dir = memfs.Abs(h.Dir, dir)
	text, _ := h.Files.ReadFile(path.Join(dir, ignore.HelmIgnore)) // The file is optional.
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	var files []*archive.BufferedFile
	ignored := map[string]bool{}
	err = memfs.Walk(h.Files, dir, func(name string, entry memfs.Entry) error {
		inside := strings.TrimPrefix(strings.TrimPrefix(name, dir), "/")
		ignored[name] = inside != "" && (ignored[path.Dir(name)] || rules.Ignore(inside, entry.Info()))
		if ignored[name] || entry.IsDir {
			return nil
		}
		data, err := h.Files.ReadFile(name)
		files = append(files, &archive.BufferedFile{Name: inside, Data: bytes.TrimPrefix(data, []byte("\ufeff"))})
		return err
	})
	if err != nil {
		return nil, err
	}
	return loader.LoadFiles(files)
}

// checkSchemas refuses a values.schema.json that refers to another file or to an address,
// because Helm would read that file from the host.
func checkSchemas(c *chart.Chart) error {
	const location = "file:///values.schema.json"
	// If the schema is not JSON, Helm reports that itself.
	if schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(c.Schema)); err == nil {
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(noLoading{})
		if err = compiler.AddResource(location, schema); err == nil {
			_, err = compiler.Compile(location)
		}
		if err != nil {
			return fmt.Errorf("%s: values.schema.json: %w", c.Name(), err)
		}
	}
	for _, sub := range c.Dependencies() {
		if err := checkSchemas(sub); err != nil {
			return err
		}
	}
	return nil
}

type noLoading struct{}

func (noLoading) Load(string) (any, error) {
	return nil, errors.New("in the lab, a schema can refer only to itself")
}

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
			c, err := loadChart(h, args[0], from)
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
