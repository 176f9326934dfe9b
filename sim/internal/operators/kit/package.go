package kit

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/outline"
)

// File returns the contents of an address on the offline web. The caller must not change the result.
type File = func() ([]byte, error)

// Package is one entry of the catalog.
type Package struct {
	// Name is the package's folder under https://oplab.example, which has crds.yaml, operator.yaml and sample.yaml.
	Name                   string
	CRDs, Operator, Sample File
	// Addresses holds the files at the addresses that the real project documents.
	Addresses map[string]File
	Programs  []*loop.Program
}

// NewPackage returns a package whose manifests folder holds kinds.yaml, operator.yaml and sample.yaml.
func NewPackage(name string, files fs.FS, programs ...*loop.Program) Package {
	return Package{
		Name:      name,
		CRDs:      CRDs(files),
		Operator:  Manifest(files, "operator.yaml", nil),
		Sample:    Manifest(files, "sample.yaml", nil),
		Addresses: map[string]File{},
		Programs:  programs,
	}
}

// Definitions returns the CRDs that manifests/kinds.yaml outlines.
func Definitions(files fs.FS) ([]outline.CRD, error) {
	data, err := fs.ReadFile(files, "manifests/kinds.yaml")
	if err != nil {
		return nil, err
	}
	return outline.Read(data)
}

// CRDs returns the [Definitions] as one file. If plurals are given, the file has only the CRDs with those plurals.
func CRDs(files fs.FS, plurals ...string) File {
	return sync.OnceValues(func() ([]byte, error) {
		crds, err := Definitions(files)
		var documents [][]byte
		for _, crd := range crds {
			if plural, _, _ := strings.Cut(crd.Name, "."); plurals == nil || slices.Contains(plurals, plural) {
				documents = append(documents, crd.YAML())
			}
		}
		return bytes.Join(documents, []byte("---\n")), err
	})
}

// CRDsFolder returns the [Definitions] as a chart's crds folder.
// Helm installs that folder once, and never upgrades or deletes its CRDs.
func CRDsFolder(files fs.FS) func() (map[string][]byte, error) {
	return func() (map[string][]byte, error) {
		crds, err := CRDs(files)()
		return map[string][]byte{"crds/crds.yaml": crds}, err
	}
}

// Manifest returns a file of the manifests folder. The file is a Go template that may call the [templateFuncs].
func Manifest(files fs.FS, name string, data any) File {
	return sync.OnceValues(func() ([]byte, error) {
		empty := template.New(name).Funcs(templateFuncs).Option("missingkey=error")
		parsed, err := empty.ParseFS(files, "manifests/"+name)
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		err = parsed.Execute(&text, data)
		return append(bytes.TrimSpace(text.Bytes()), '\n'), err
	})
}

// Text returns a file with fixed contents.
func Text(text string) File { return func() ([]byte, error) { return []byte(text), nil } }

// Namespace returns a file that holds one Namespace.
func Namespace(name string) File { return Text(namespaceHeader(name) + "\n") }

// Join returns one file that has the documents of all parts.
func Join(parts ...File) File {
	return sync.OnceValues(func() ([]byte, error) {
		var documents [][]byte
		for _, part := range parts {
			data, err := part()
			if err != nil {
				return nil, err
			}
			documents = append(documents, bytes.TrimPrefix(data, []byte("---\n")))
		}
		return bytes.Join(documents, []byte("---\n")), nil
	})
}

// Objects decodes a file's documents.
func Objects(file File) (objects []*unstructured.Unstructured, err error) {
	data, err := file()
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); err == nil; {
		var obj *unstructured.Unstructured
		if err = decoder.Decode(&obj); obj != nil {
			objects = append(objects, obj)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return objects, err
}
