package chartfs

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"
)

// Archive is a packaged chart, with the name that Helm gives its file.
type Archive struct {
	Name string
	Data []byte
}

// Pack returns a chart and its subcharts as an archive, in which each file has the time now.
// It follows chartutil.Save.
func Pack(c *chart.Chart, now time.Time) (Archive, error) {
	if err := c.Validate(); err != nil {
		return Archive{}, fmt.Errorf("chart validation: %w", err)
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	err := cmp.Or(addChart(entries, c, c.Name(), now), entries.Close(), zipped.Close())
	return Archive{c.Name() + "-" + c.Metadata.Version + ".tgz", packed.Bytes()}, err
}

func addChart(entries *tar.Writer, c *chart.Chart, dir string, now time.Time) error {
	contents, err := Contents(c)
	if err != nil {
		return err
	}
	for _, file := range contents {
		header := &tar.Header{Name: path.Join(dir, file.Name), Mode: 0o644, Size: int64(len(file.Data)), ModTime: now}
		if err := entries.WriteHeader(header); err != nil {
			return err
		}
		if _, err := entries.Write(file.Data); err != nil {
			return err
		}
	}
	for _, subchart := range c.Dependencies() {
		if err := addChart(entries, subchart, path.Join(dir, chartutil.ChartsDir, subchart.Name()), now); err != nil {
			return err
		}
	}
	return nil
}

// Contents returns the files that Helm saves of a chart, without its subcharts.
// Chart.yaml is written from the chart's metadata, so it loses its comments.
func Contents(c *chart.Chart) ([]*common.File, error) {
	metadata := *c.Metadata
	if metadata.APIVersion == chart.APIVersionV1 {
		metadata.Dependencies = nil // They are in requirements.yaml, which is one of c.Files.
	}
	chartfile, err := yaml.Marshal(metadata)
	if err != nil {
		return nil, err
	}
	contents := []*common.File{{Name: chartutil.ChartfileName, Data: chartfile}}
	if c.Lock != nil && metadata.APIVersion == chart.APIVersionV2 {
		lock, err := yaml.Marshal(c.Lock)
		if err != nil {
			return nil, err
		}
		contents = append(contents, &common.File{Name: "Chart.lock", Data: lock})
	}
	for _, file := range c.Raw {
		if file.Name == chartutil.ValuesfileName {
			contents = append(contents, file)
		}
	}
	if c.Schema != nil {
		if !json.Valid(c.Schema) {
			return nil, errors.New("invalid JSON in " + chartutil.SchemafileName)
		}
		contents = append(contents, &common.File{Name: chartutil.SchemafileName, Data: c.Schema})
	}
	return slices.Concat(contents, c.Templates, c.Files), nil
}
