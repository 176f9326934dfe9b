package dryrun

import (
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// document is one YAML or JSON document of a file.
type document struct {
	text string
	// before is the number of lines in the file before this document.
	before int
	parsed *yaml.Node
}

// root returns the document's top node, or an empty node if the text does not parse.
func (d *document) root() *yaml.Node {
	if d.parsed != nil {
		return d.parsed
	}
	var whole yaml.Node
	d.parsed = &whole
	if yaml.Unmarshal([]byte(d.text), &whole) == nil && len(whole.Content) > 0 {
		d.parsed = whole.Content[0]
	}
	return d.parsed
}

// find follows a path such as spec.containers[0].image as far as it exists. It returns the
// last node reached, and the line of the document that names it.
func (d *document) find(path string) (node *yaml.Node, line int) {
	node = d.root()
	line = max(d.root().Line, 1)
	for rest := strings.NewReplacer("[", ".", "]", "").Replace(path); rest != ""; {
		child, at, remaining := descend(node, strings.TrimPrefix(rest, "."))
		if child == nil {
			break
		}
		node = child
		line = at
		rest = remaining
	}
	return node, line
}

// descend takes one step along a path. It matches whole keys, since a key may have dots in it.
func descend(node *yaml.Node, path string) (child *yaml.Node, line int, rest string) {
	switch node.Kind {
	case yaml.SequenceNode:
		first, rest, _ := strings.Cut(path, ".")
		index, err := strconv.Atoi(first)
		if err != nil && len(node.Content) == 1 {
			return node.Content[0], node.Content[0].Line, path // Go's JSON errors leave the index out.
		}
		if err == nil && index >= 0 && index < len(node.Content) {
			return node.Content[index], node.Content[index].Line, rest
		}
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			if key := node.Content[i]; strings.HasPrefix(path+".", key.Value+".") {
				return node.Content[i+1], key.Line, path[len(key.Value):]
			}
		}
	}
	return nil, 0, ""
}

// namespaceName returns the document's name if it is a Namespace, and "" otherwise.
func (d *document) namespaceName() string {
	if kind, _ := d.find("kind"); kind.Value != "Namespace" {
		return ""
	}
	name, _ := d.find("metadata.name")
	return name.Value
}
