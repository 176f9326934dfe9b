// Package charts serves the catalog's Helm charts as chart repositories do: an index, and an archive for each version.
package charts

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	"sigs.k8s.io/yaml"
)

// Hub is the address of the list of repositories that helm search hub looks in.
const Hub = "https://oplab.example/hub.json"

// TagList follows a chart's oci:// address, to make the address of the list of its versions.
const TagList = "/tags/list"

// Repository is one address that helm repo add can take. Page is where the hub says that its charts are described.
type Repository struct {
	Name   string  `json:"name"`
	URL    string  `json:"url"`
	Page   string  `json:"page"`
	Charts []Chart `json:"-"`
	// Alias is the name that the project's documentation gives the repository in helm repo add.
	Alias string `json:"-"`
}

// Chart holds every version of one chart. The versions share their files, so a template reads .Chart for its version.
type Chart struct {
	Name, Description string
	// Versions are newest first.
	Versions []Version
	// Files has a folder named chart, which holds all of the chart's files except Chart.yaml.
	Files fs.FS
	// Generated, if set, gives more files, such as CRDs, by their paths in the chart.
	Generated func() (map[string][]byte, error)
}

// Version is a chart's version, and that of the application that it installs.
type Version struct{ Chart, App string }

// Files maps addresses to functions that give their contents.
func Files(repositories []Repository) map[string]func() ([]byte, error) {
	files := map[string]func() ([]byte, error){Hub: func() ([]byte, error) { return json.Marshal(repositories) }}
	for _, repository := range repositories {
		entries := map[string][]any{}
		for _, c := range repository.Charts {
			for _, version := range c.Versions {
				url := repository.URL + "/" + c.Name + "-" + version.Chart + ".tgz"
				entry := c.metadata(version)
				entry["urls"] = []string{url}
				entries[c.Name] = append(entries[c.Name], entry)
				files[url] = c.Archive(version)
			}
		}
		files[repository.URL+"/index.yaml"] = func() ([]byte, error) {
			return yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": entries})
		}
	}
	return files
}

func (c Chart) metadata(v Version) map[string]any {
	return map[string]any{
		"apiVersion":  "v2",
		"name":        c.Name,
		"description": c.Description,
		"version":     v.Chart,
		"appVersion":  v.App,
	}
}

// contents returns every file of a version, by its path in the chart.
func (c Chart) contents(v Version) (files map[string][]byte, err error) {
	files = map[string][]byte{}
	if c.Generated != nil {
		if files, err = c.Generated(); err != nil {
			return nil, err
		}
	}
	files["Chart.yaml"], err = yaml.Marshal(c.metadata(v))
	return files, cmp.Or(err, fs.WalkDir(c.Files, "chart", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, "chart/")], err = fs.ReadFile(c.Files, name)
		}
		return err
	}))
}

// Archive returns a version as a .tgz file.
func (c Chart) Archive(v Version) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) { return c.pack(v) })
}

func (c Chart) pack(v Version) ([]byte, error) {
	files, err := c.contents(v)
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: path.Join(c.Name, name), Mode: 0o644, Size: int64(len(files[name]))}
		err = cmp.Or(err, archive.WriteHeader(header))
		_, writeErr := archive.Write(files[name])
		err = cmp.Or(err, writeErr)
	}
	err = cmp.Or(err, archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

// Rendered returns the objects that the newest version installs when some values are changed.
// Projects make their plain manifests from their charts in the same way.
func (c Chart) Rendered(release, namespace string, changed map[string]any) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		files, err := c.contents(c.Versions[0])
		values := map[string]any{}
		if err = cmp.Or(err, yaml.Unmarshal(files["values.yaml"], &values)); err != nil {
			return nil, err
		}
		maps.Copy(values, changed)
		loaded := &chart.Chart{
			Metadata: &chart.Metadata{Name: c.Name, Version: c.Versions[0].Chart, AppVersion: c.Versions[0].App},
		}
		for name, data := range files {
			if strings.HasPrefix(name, "templates/") && path.Ext(name) != ".txt" {
				loaded.Templates = append(loaded.Templates, &common.File{Name: name, Data: data})
			}
		}
		rendered, err := engine.Render(loaded, common.Values{
			"Values":  values,
			"Release": map[string]any{"Name": release, "Namespace": namespace},
		})
		var documents []string
		for _, name := range slices.Sorted(maps.Keys(rendered)) {
			if text := strings.Trim(rendered[name], "-\n "); text != "" {
				documents = append(documents, text+"\n")
			}
		}
		return []byte(strings.Join(documents, "---\n")), err
	})
}
