// Package outline writes the catalog's CRDs from a short notation.
// A real operator uses controller-gen to write its CRDs from its Go types.
//
// A kinds.yaml file is a [File]. Its fields are an indented outline, with a line for each:
//
//	secretName*: A required string.
//	privateKey: An object, since lines are indented under it.
//	  algorithm (RSA|ECDSA) =RSA: One of a list, with a default.
//	  size int >=2048 <=8192: A number in a range. There are also int32, bool, time, bytes, intstr and map.
//	dnsNames []: A list. Any type, shape or indented lines may follow the brackets.
//	issuerRef @issuerRef: An object with the fields of a shape.
//	acme open: An object that may hold anything.
//	method !"It cannot change": A value with a rule that keeps it as it is, and that rule's message.
//	walStorage @storage ~: A field that has a schema, and is not simulated.
//	target (primary|standby) ~(standby): A field with a value that is not simulated.
//	~ probes plugins
//	= logLevel
//
// The last two lines name advanced fields, which are stored without a check. Those after ~ are not simulated.
// Those after = would change nothing that a learner can see.
//
// The outline is also the list of what the simulated operator acts on. A write gets a warning if it sets a field that
// is marked with ~, or a field that the outline does not have.
package outline

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"oplab/sim/internal/fidelity"
)

// File holds the kinds of one API group. A kinds.yaml is a list of these.
type File struct {
	Group, Version string
	Categories     []string
	// Shapes are outlines that fields refer to by name.
	Shapes map[string]string
	Kinds  []Kind
}

// Kind describes one CRD. If it has no Fields, its objects are only stored, and its description says so.
type Kind struct {
	Kind, About string
	// Plural is needed only if the usual rule, which adds s or es, gives the wrong word.
	Plural string
	// Versions replaces the file's Version. The first is the storage version.
	Versions          []string
	Short, Categories []string
	Cluster, NoStatus bool
	// Idle marks a kind that has fields, but no controller that acts on it.
	Idle bool
	// IgnoredAnnotations is as in [fidelity.Kind].
	IgnoredAnnotations []string
	// Scale holds three paths: the desired replicas, the actual replicas, and their selector.
	Scale      []string
	Selectable []string
	// Rule is a CEL rule about the whole object, and its message.
	Rule []string
	// Columns has one line for each printer column, such as "Ready: wide integer .status.ready", or just "Age".
	Columns string
	// Fields is an outline, or @ and the name of a shape.
	Fields string
}

type fields = map[string]any

// CRD is a CustomResourceDefinition's name and spec.
type CRD struct {
	Name string
	Spec map[string]any
	// Kind is the kind that the CRD defines, and Simulated says which parts of its objects the operator acts on.
	Kind      schema.GroupKind
	Simulated fidelity.Kind
}

// Read returns the CRDs of a kinds.yaml.
func Read(data []byte) (crds []CRD, err error) {
	var files []File
	if err := yaml.UnmarshalStrict(data, &files); err != nil {
		return nil, err
	}
	for _, file := range files {
		for _, kind := range file.Kinds {
			crd, err := file.define(kind)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", kind.Kind, err)
			}
			crds = append(crds, crd)
		}
	}
	return crds, nil
}

// YAML returns the CRD as a document.
func (c CRD) YAML() []byte {
	data, _ := yaml.Marshal(fields{ // It holds only plain values.
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata":   fields{"name": c.Name},
		"spec":       c.Spec,
	})
	return data
}

func (f File) define(k Kind) (CRD, error) {
	if shape, isShape := strings.CutPrefix(k.Fields, "@"); isShape {
		k.Fields = f.Shapes[shape]
	}
	if k.Fields == "" {
		k.Fields = "spec open: What you ask for. The lab does not check it.\n" +
			"status open: What a real operator would report."
		k.Idle = true
	}
	simulated := fidelity.Kind{Fields: &fidelity.Field{}, IgnoredAnnotations: k.IgnoredAnnotations}
	if k.Idle {
		simulated.Idle = fidelity.IdleInOperator
		k.About += " The lab stores this kind; what its operator would do with it is not simulated."
	}
	root := fields{"type": "object", "description": k.About, "properties": fields{
		"apiVersion": fields{"type": "string"}, "kind": fields{"type": "string"}, "metadata": fields{"type": "object"},
	}}
	if k.Rule != nil {
		root["x-kubernetes-validations"] = []fields{{"rule": k.Rule[0], "message": k.Rule[1]}}
	}
	if err := f.addFields(root, simulated.Fields, lines(k.Fields)); err != nil {
		return CRD{}, err
	}
	columns, err := readColumns(k.Columns)
	if err != nil {
		return CRD{}, err
	}
	if k.Versions == nil {
		k.Versions = []string{f.Version}
	}
	var versions []any
	for i, name := range k.Versions {
		version := fields{"name": name, "served": true, "storage": i == 0, "schema": fields{"openAPIV3Schema": root}}
		setList(version, "additionalPrinterColumns", columns)
		k.addExtras(version)
		versions = append(versions, version)
	}
	guessed, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: k.Kind})
	names := fields{
		"kind":     k.Kind,
		"listKind": k.Kind + "List",
		"plural":   cmp.Or(k.Plural, guessed.Resource),
		"singular": singular.Resource,
	}
	setList(names, "shortNames", k.Short)
	setList(names, "categories", append(k.Categories, f.Categories...))
	scope := "Namespaced"
	if k.Cluster {
		scope = "Cluster"
	}
	return CRD{
		Name: fmt.Sprintf("%s.%s", names["plural"], f.Group),
		Spec: fields{"group": f.Group, "names": names, "scope": scope, "versions": versions},

		Kind:      schema.GroupKind{Group: f.Group, Kind: k.Kind},
		Simulated: simulated,
	}, nil
}

func (k Kind) addExtras(version fields) {
	subresources := fields{"status": fields{}}
	if k.Scale != nil {
		subresources["scale"] = fields{
			"specReplicasPath":   k.Scale[0],
			"statusReplicasPath": k.Scale[1],
			"labelSelectorPath":  k.Scale[2],
		}
	}
	if !k.NoStatus {
		version["subresources"] = subresources
	}
	var selectable []fields
	for _, path := range k.Selectable {
		selectable = append(selectable, fields{"jsonPath": path})
	}
	setList(version, "selectableFields", selectable)
}

func setList[E any](in fields, name string, list []E) {
	if len(list) > 0 {
		in[name] = list
	}
}

// A column's path may be a condition's type in brackets, as in [Ready].message.
var columnLine = regexp.MustCompile(`^(.+): (wide )?(?:(integer|boolean|date) )?(?:\[(\w+)\])?(\..+)$`)

func readColumns(text string) (columns []fields, err error) {
	for _, line := range lines(text) {
		if line == "Age" {
			line = "Age: date .metadata.creationTimestamp"
		}
		match := columnLine.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("%q is not a column", line)
		}
		column := fields{"name": match[1], "type": cmp.Or(match[3], "string"), "jsonPath": match[5]}
		if match[2] != "" {
			column["priority"] = 1
		}
		if match[4] != "" {
			column["jsonPath"] = fmt.Sprintf(".status.conditions[?(@.type==%q)]%s", match[4], match[5])
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
