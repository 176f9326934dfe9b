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
	flags.StringVar(&s.version, "version", "", "the chart's version, or a range such as ^1.0; the default is the latest")
	flags.StringVar(&s.repo, "repo", "", "the address of the chart's repository, in place of helm repo add")
}

// load returns the chart that a folder, an archive, an address or REPO/NAME stands for.
func (h *helm) load(name string, from source) (*chart.Chart, error) {
	var data []byte
	entry, err := h.Files.Stat(name)
	switch {
	case from.repo != "":
		data, err = h.download(from.repo, from.repo, name, from.version)
	case entry.IsDir:
		return h.loadDir(name)
	case err == nil:
		data, err = h.Files.ReadFile(name)
	case path.IsAbs(name) || strings.HasPrefix(name, "."):
		return nil, fmt.Errorf("path %q not found", name)
	case strings.HasPrefix(name, "oci://") && from.version != "":
		data, err = h.Fetch(name + ":" + from.version)
	case strings.Contains(name, "://"):
		data, err = h.Fetch(name)
	default:
		data, err = h.downloadNamed(name, from.version)
	}
	if err != nil {
		return nil, err
	}
	return loader.LoadArchive(bytes.NewReader(data))
}

func (h *helm) loadDir(dir string) (*chart.Chart, error) {
	dir = memfs.Abs(h.Dir, dir)
	text, _ := h.Files.ReadFile(path.Join(dir, ignore.HelmIgnore)) // With none, nothing is ignored.
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	var files []*archive.BufferedFile
	ignored := map[string]bool{}
	err = memfs.Walk(h.Files, dir, func(name string, entry memfs.Entry) error {
		inside := strings.TrimPrefix(strings.TrimPrefix(name, dir), "/")
		if ignored[name] = inside != "" && (ignored[path.Dir(name)] || rules.Ignore(inside, entry.Info())); ignored[name] || entry.IsDir {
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

// checkSchemas refuses a values.schema.json that refers to another file or an address. Helm would read it from the host.
func checkSchemas(c *chart.Chart) error {
	const location = "file:///values.schema.json"
	// Helm has the words for a schema that is not JSON.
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

func (h *helm) showCommand() *cobra.Command {
	parts := []struct {
		name, short string
		text        func(*chart.Chart) []string
	}{
		{"chart", "show the chart's Chart.yaml", func(c *chart.Chart) []string {
			text, _ := yaml.Marshal(c.Metadata)
			return []string{string(text)}
		}},
		{"values", "show the chart's default values", func(c *chart.Chart) []string { return contents(c, "values.yaml") }},
		{"readme", "show the chart's README", func(c *chart.Chart) []string { return contents(c, "readme.md", "readme.txt", "readme") }},
		{"crds", "show the CRDs in the chart's crds folder", func(c *chart.Chart) (texts []string) {
			for _, crd := range c.CRDObjects() {
				texts = append(texts, "---\n"+strings.TrimPrefix(string(crd.File.Data), "---\n"))
			}
			return texts
		}},
		{name: "all", short: "show all of those"},
	}
	show := group("show", "show what is in a chart")
	show.Aliases = []string{"inspect"}
	for _, wanted := range parts {
		var from source
		cmd := &cobra.Command{Use: wanted.name + " CHART", Short: wanted.short, Args: require.ExactArgs(1), RunE: func(_ *cobra.Command, args []string) error {
			c, err := h.load(args[0], from)
			for _, part := range parts {
				if err != nil || part.text == nil || part.name != wanted.name && wanted.text != nil {
					continue
				}
				for _, text := range part.text(c) {
					if wanted.text == nil && (part.name == "values" || part.name == "readme") {
						h.say("---")
					}
					h.say("%s", text)
				}
			}
			return err
		}}
		from.addFlags(cmd.Flags())
		show.AddCommand(cmd)
	}
	return show
}

// contents returns the first of a chart's files that has one of the names, in any case.
func contents(c *chart.Chart, names ...string) []string {
	for _, file := range c.Raw {
		if slices.Contains(names, strings.ToLower(file.Name)) {
			return []string{string(file.Data)}
		}
	}
	return nil
}
