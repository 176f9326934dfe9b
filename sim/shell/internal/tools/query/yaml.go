package query

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	decimalNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	// oldBoolean matches the texts that need quotes, because Kubernetes reads YAML 1.1.
	oldBoolean = regexp.MustCompile(`^(?i:y|yes|n|no|on|off)$`)
)

// Document is a YAML document as a filter's input. It remembers where each value came from,
// so that results keep their comments and quoting.
type Document struct {
	Value any

	order  *Order
	node   *yaml.Node
	values map[*yaml.Node]any
	nodes  map[any]*yaml.Node
}

// Document converts a node that a decoder has filled. An empty node stands for null.
func (o *Order) Document(node *yaml.Node) (d *Document, err error) {
	d = &Document{order: o, node: node, values: map[*yaml.Node]any{}, nodes: map[any]*yaml.Node{}}
	if len(node.Content) > 0 {
		d.Value, err = d.value(node.Content[0])
	}
	return d, err
}

func (d *Document) value(node *yaml.Node) (value any, err error) {
	switch node.Kind {
	case yaml.AliasNode:
		if value, finished := d.values[node.Alias]; finished {
			return value, nil
		}
		return nil, errors.New("anchor '" + node.Value + "' value contains itself")
	case yaml.ScalarNode:
		value = scalar(node)
	default:
		items := make([]any, len(node.Content))
		for i, child := range node.Content {
			if items[i], err = d.value(child); err != nil {
				return nil, err
			}
		}
		value = items
		if node.Kind == yaml.MappingNode {
			value = d.mapping(node, items)
		}
		if len(items) > 0 {
			d.nodes[identity(value)] = node
		}
	}
	if node.Anchor != "" {
		d.values[node] = value
	}
	return value, nil
}

// mapping converts a mapping. It treats every key as a string, and lets << merge in the keys that are not set.
func (d *Document) mapping(node *yaml.Node, items []any) map[string]any {
	var merged, own []any
	for i := 0; i < len(items); i += 2 {
		if node.Content[i].ShortTag() != "!!merge" {
			own = append(own, node.Content[i].Value, items[i+1])
			continue
		}
		sources, isList := items[i+1].([]any)
		if !isList {
			sources = items[i+1 : i+2]
		}
		for j := range sources {
			source, _ := sources[len(sources)-1-j].(map[string]any)
			for _, key := range d.order.keys(source) {
				merged = append(merged, key, source[key])
			}
		}
	}
	return d.order.object(append(merged, own...))
}

// scalar converts a scalar. A timestamp, or any other type that JSON lacks, stays a string.
func scalar(node *yaml.Node) (value any) {
	switch tag := node.ShortTag(); {
	case (tag == "!!int" || tag == "!!float") && decimalNumber.MatchString(node.Value):
		return json.Number(node.Value)
	case tag == "!!int":
		if n, valid := new(big.Int).SetString(node.Value, 0); valid {
			return json.Number(n.String())
		}
	case tag == "!!null" || tag == "!!bool" || tag == "!!float":
		if node.Decode(&value) == nil {
			return value
		}
	}
	return node.Value
}

// YAML prints a result of a filter that ran on the document. plain drops the input's quoting and flow style.
func (d *Document) YAML(value any, indent int, plain bool) (string, error) {
	var root *yaml.Node
	if len(d.node.Content) > 0 {
		root = d.node.Content[0]
	}
	node := d.nodeOf(value, root)
	if plain {
		dropStyles(node)
	}
	if node == root {
		node = d.node
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(indent)
	err := errors.Join(encoder.Encode(node), encoder.Close())
	return out.String(), err
}

// nodeOf returns the node that a value came from. For a changed value it builds a new node, and copies
// the comments and style of like, which is the node that was in that position. like may be nil.
func (d *Document) nodeOf(value any, like *yaml.Node) *yaml.Node {
	if like == nil {
		like = &yaml.Node{}
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, LineComment: like.LineComment, HeadComment: like.HeadComment}
	switch value := value.(type) {
	case map[string]any:
		if source := d.nodes[identity(value)]; source != nil {
			return source
		}
		node.Kind = yaml.MappingNode
		at := map[string]int{}
		for i := 0; like.Kind == yaml.MappingNode && i < len(like.Content); i += 2 {
			at[like.Content[i].Value] = i
		}
		for _, key := range d.order.keys(value) {
			if i, found := at[key]; found {
				node.Content = append(node.Content, like.Content[i], d.nodeOf(value[key], like.Content[i+1]))
			} else {
				node.Content = append(node.Content, d.nodeOf(key, nil), d.nodeOf(value[key], nil))
			}
		}
	case []any:
		if source := d.nodes[identity(value)]; source != nil && len(source.Content) == len(value) {
			return source
		}
		node.Kind = yaml.SequenceNode
		for i, item := range value {
			var was *yaml.Node
			if like.Kind == yaml.SequenceNode && i < len(like.Content) {
				was = like.Content[i]
			}
			node.Content = append(node.Content, d.nodeOf(item, was))
		}
	case string:
		node.Tag = "!!str"
		node.Value = value
		if oldBoolean.MatchString(value) {
			node.Style = yaml.DoubleQuotedStyle
		}
	default:
		node.Value = d.order.JSON(value, Style{})
	}
	switch {
	case node.Kind != like.Kind:
	case node.Kind == yaml.ScalarNode && scalar(like) == value:
		return like
	case node.Kind == yaml.ScalarNode && node.Tag == like.ShortTag(), len(like.Content) > 0:
		node.Style = cmp.Or(like.Style, node.Style)
	}
	return node
}

// dropStyles leaves only the quotes that are needed.
func dropStyles(node *yaml.Node) {
	if !oldBoolean.MatchString(node.Value) {
		node.Style = 0
	}
	for _, child := range node.Content {
		dropStyles(child)
	}
}
