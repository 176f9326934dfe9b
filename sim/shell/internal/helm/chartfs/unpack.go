package chartfs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"oplab/internal/terminal/memfs"
)

// These limits cover a chart together with the archives of its subcharts. Helm's own limit is for each archive alone,
// so a small file of nested archives could fill any amount of memory.
const (
	maxUnpacked = memfs.MaxBytes
	maxNesting  = 10
)

var (
	errTooLarge = fmt.Errorf("the lab unpacks at most %d MiB of a chart and its subcharts; "+
		"list large files in .helmignore, and package the chart again", maxUnpacked>>20)
	errTooDeep = fmt.Errorf("the lab unpacks at most %d archives that are inside one another; "+
		"remove the subcharts that you do not need", maxNesting)
)

// unpack returns the files of an archive. Helm refuses a path that leads out of the chart, and reads a link as an
// empty file.
func unpack(data []byte) ([]*archive.BufferedFile, error) {
	left := allowance{maxUnpacked}
	if err := left.charge(bytes.NewReader(data), 1); err != nil {
		return nil, err
	}
	return archive.LoadArchiveFiles(bytes.NewReader(data))
}

// allowance is how much more may be unpacked.
type allowance struct{ bytes int64 }

// charge subtracts the size of each file in an archive, and keeps none of them in memory.
// It stops without an error where the archive is damaged, because Helm will stop there too, and say why.
func (a *allowance) charge(packed io.Reader, depth int) error {
	const headerSize = 512
	if depth > maxNesting {
		return errTooDeep
	}
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return nil
	}
	entries := tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if err != nil {
			return nil
		}
		a.bytes -= headerSize + int64(len(header.Name))
		size := max(header.Size, 0)
		if size > a.bytes {
			return errTooLarge
		}
		a.bytes -= size
		if err := a.chargeIfSubchart(header.Name, entries, depth); err != nil {
			return err
		}
	}
}

// chargeIfSubchart charges for what is inside a file, if Helm might unpack that file as a subchart.
func (a *allowance) chargeIfSubchart(name string, contents io.Reader, depth int) error {
	if !strings.Contains(name, chartutil.ChartsDir) || !strings.Contains(name, ".tgz") {
		return nil
	}
	// Helm drops a byte order mark from the start of every file, even from an archive.
	data, _ := io.ReadAll(contents)
	return a.charge(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))), depth+1)
}

// Expand writes the files of an archive into a folder under dir that has the chart's name, and returns that folder.
// It follows chartutil.Expand.
func Expand(files memfs.Files, dir string, data []byte) (string, error) {
	contents, err := unpack(data)
	if err != nil {
		return "", err
	}
	name, err := nameOf(contents)
	if err != nil {
		return "", err
	}
	root := path.Join(dir, name)
	for _, file := range contents {
		if err := Write(files, path.Join(root, file.Name), file.Data); err != nil {
			return "", err
		}
	}
	return root, nil
}

// nameOf returns the name in a chart's Chart.yaml, if it can be the name of one folder.
func nameOf(contents []*archive.BufferedFile) (string, error) {
	var metadata chart.Metadata
	isChartfile := func(file *archive.BufferedFile) bool { return file.Name == chartutil.ChartfileName }
	if i := slices.IndexFunc(contents, isChartfile); i >= 0 {
		if err := yaml.Unmarshal(contents[i].Data, &metadata); err != nil {
			return "", fmt.Errorf("cannot load Chart.yaml: %w", err)
		}
	}
	switch name := metadata.Name; {
	case name == "":
		return "", errors.New("chart name not specified")
	case name == "." || name == "..":
		return "", fmt.Errorf("chart name %q is not allowed", name)
	case strings.Contains(name, "/"):
		return "", fmt.Errorf("chart name %q must not contain path separators", name)
	}
	return metadata.Name, nil
}
