package kit

import (
	"bytes"
	"errors"
	"fmt"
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

// File gives the contents of an address on the offline web, which must not be changed.
type File = func() ([]byte, error)

// Package is one entry of the catalog.
type Package struct {
	// Name is its folder under https://oplab.example, where its three parts are.
	Name                   string
	CRDs, Operator, Sample File
	// Addresses are the ones that the real project documents.
	Addresses map[string]File
	Programs  []*loop.Program
}

// NewPackage returns a package whose manifests folder holds kinds.yaml, operator.yaml and sample.yaml.
func NewPackage(name string, files fs.FS, programs ...*loop.Program) Package {
	return Package{
		Name: name, CRDs: CRDs(files), Operator: Manifest(files, "operator.yaml", nil), Sample: Manifest(files, "sample.yaml", nil),
		Addresses: map[string]File{}, Programs: programs,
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

// CRDs returns the [Definitions] as one file, or only those with some plurals.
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

// CRDsFolder returns the [Definitions] as a chart's crds folder, which Helm installs once and never upgrades or deletes.
func CRDsFolder(files fs.FS) func() (map[string][]byte, error) {
	return func() (map[string][]byte, error) {
		crds, err := CRDs(files)()
		return map[string][]byte{"crds/crds.yaml": crds}, err
	}
}

// Manifest returns a file of the manifests folder, which is a Go template that may use [shorthand].
func Manifest(files fs.FS, name string, data any) File {
	return sync.OnceValues(func() ([]byte, error) {
		parsed, err := template.New(name).Funcs(shorthand).Option("missingkey=error").ParseFS(files, "manifests/"+name)
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		err = parsed.Execute(&text, data)
		return append(bytes.TrimSpace(text.Bytes()), '\n'), err
	})
}

var verbSets = strings.NewReplacer("read", "get list watch", "write", "get list watch create update patch delete")

// shorthand writes the parts that every install manifest repeats.
var shorthand = template.FuncMap{
	// list splits at spaces or, with none, at commas.
	"list": func(text string) []string {
		if strings.Contains(text, " ") {
			return strings.Fields(text)
		}
		return strings.Split(text, ",")
	},
	"namespace": func(name string) string {
		return "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + name
	},
	// object starts a document. An empty namespace is left out.
	"object": header,
	// rule takes names with spaces between them. Among its verbs, read and write stand for the usual sets.
	"rule": func(group, resources, verbs string) string {
		return fmt.Sprintf("- apiGroups: [%q]\n    resources: [%s]\n    verbs: [%s]", group, flow(resources), flow(verbSets.Replace(verbs)))
	},
	// bind gives a Role or a ClusterRole to a ServiceAccount, which is namespace/name.
	"bind": func(kind, namespace, name, role, account string) string {
		home, accountName, _ := strings.Cut(account, "/")
		text := header("rbac.authorization.k8s.io/v1", kind+"Binding", namespace, name) +
			fmt.Sprintf("\nroleRef:\n  apiGroup: rbac.authorization.k8s.io\n  kind: %s\n  name: %s\nsubjects:\n  - kind: ServiceAccount\n    name: %s", kind, role, accountName)
		return strings.TrimSuffix(text+"\n    namespace: "+home, "\n    namespace: ")
	},
	// pods starts a workload's spec, up to that of its pods.
	"pods": func(label string) string {
		return fmt.Sprintf("selector:\n    matchLabels:\n      %s\n  template:\n    metadata:\n      labels:\n        %[1]s\n    spec:", label)
	},
}

func header(apiVersion, kind, namespace, name string) string {
	return strings.TrimSuffix(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  namespace: %s", apiVersion, kind, name, namespace), "\n  namespace: ")
}

func flow(names string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(names), ", "), "*", `"*"`)
}

// Text returns a file with fixed contents.
func Text(text string) File { return func() ([]byte, error) { return []byte(text), nil } }

// Namespace returns a file that holds one.
func Namespace(name string) File { return Text(header("v1", "Namespace", "", name) + "\n") }

// Join returns one file with the documents of several.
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
