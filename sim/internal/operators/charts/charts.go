// Package charts serves the catalog's Helm charts as chart repositories do: an index, and an archive for each version.
package charts

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"sync"

	"sigs.k8s.io/yaml"
)

// Hub is the address of the list of repositories that helm search hub looks in.
const Hub = "https://oplab.example/hub.json"

// Repository is one address that helm repo add can take. Page is where the hub says that its charts are described.
type Repository struct {
	Name   string  `json:"name"`
	URL    string  `json:"url"`
	Page   string  `json:"page"`
	Charts []Chart `json:"-"`
}

// Chart is every version of one chart. They share their files, so a template tells them apart by .Chart.
type Chart struct {
	Name, Description string
	// Versions are newest first.
	Versions []Version
	// Files holds, in a folder called chart, all but Chart.yaml.
	Files fs.FS
}

// Version is a chart's version, and that of the application that it installs.
type Version struct{ Chart, App string }

// Files maps addresses to functions that give their contents.
func Files(repositories []Repository) map[string]func() ([]byte, error) {
	files := map[string]func() ([]byte, error){Hub: func() ([]byte, error) { return json.Marshal(repositories) }}
	for _, repository := range repositories {
		entries := map[string][]any{}
		for _, chart := range repository.Charts {
			for _, version := range chart.Versions {
				url := repository.URL + "/" + chart.Name + "-" + version.Chart + ".tgz"
				entry := chart.metadata(version)
				entry["urls"] = []string{url}
				entries[chart.Name] = append(entries[chart.Name], entry)
				files[url] = sync.OnceValues(func() ([]byte, error) { return chart.archive(version) })
			}
		}
		files[repository.URL+"/index.yaml"] = func() ([]byte, error) { return yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": entries}) }
	}
	return files
}

func (c Chart) metadata(v Version) map[string]any {
	return map[string]any{"apiVersion": "v2", "name": c.Name, "description": c.Description, "version": v.Chart, "appVersion": v.App}
}

func (c Chart) archive(v Version) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	add := func(name string, data []byte, err error) error {
		err = errors.Join(err, archive.WriteHeader(&tar.Header{Name: path.Join(c.Name, name), Mode: 0o644, Size: int64(len(data))}))
		_, writeErr := archive.Write(data)
		return errors.Join(err, writeErr)
	}
	metadata, err := yaml.Marshal(c.metadata(v))
	err = errors.Join(add("Chart.yaml", metadata, err), fs.WalkDir(c.Files, "chart", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(c.Files, name)
		return add(name[len("chart/"):], data, err)
	}), archive.Close(), zipped.Close())
	return packed.Bytes(), err
}
