package load

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"
)

// Folder is a place that lessons are read from.
type Folder struct {
	fs.FS
	// Path is the folder's path as an author would type it. It starts each path in a message.
	Path string
}

// Sub returns a folder inside this one. The name must be a valid path for package fs.
func (d Folder) Sub(name string) Folder {
	inner, _ := fs.Sub(d.FS, name) // It fails only for an invalid name.
	return Folder{inner, filepath.Join(d.Path, name)}
}

// find returns whichever of STEM.yaml and STEM.yml exist.
func (d Folder) find(stem string) []string {
	names, _ := fs.Glob(d, stem+".y*ml") // The stem is a constant, so the pattern is valid.
	return slices.DeleteFunc(names, func(name string) bool { return name != stem+".yaml" && name != stem+".yml" })
}

func (d Folder) has(stem string) bool { return len(d.find(stem)) > 0 }

// read decodes STEM.yaml or STEM.yml. The file that it returns holds any mistakes.
func (d Folder) read(stem string, into any) *file {
	names := d.find(stem)
	name := stem + ".yaml"
	if len(names) > 0 {
		name = names[0]
	}
	f := newFile(filepath.Join(d.Path, name))
	if len(names) > 1 {
		f.Errorf(1, "there is also a %s; keep one of them", names[1])
	}
	data, err := fs.ReadFile(d, name)
	if err != nil {
		f.Errorf(1, "%v", errors.Unwrap(err))
		return f
	}
	f.data = data
	decode(f, into)
	return f
}

// decode is strict: an unknown key is a mistake, and so is a second document.
func decode(f *file, into any) {
	var root yaml.Node
	if yaml.Unmarshal(f.data, &root) == nil {
		reportTags(f, &root)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(f.data))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	for err == nil {
		var extra yaml.Node
		err = decoder.Decode(&extra)
		if err == nil && extra.Content[0].Tag != "!!null" {
			f.Errorf(extra.Line, "a second document starts here, but this file may hold only one")
		}
	}
	if !errors.Is(err, io.EOF) {
		reportYAMLError(f, err)
	}
}
