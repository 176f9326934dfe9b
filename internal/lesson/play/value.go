package play

import (
	"gopkg.in/yaml.v3"

	"oplab/internal/text/prose"
)

// Word is a string from a YAML file, with its line number for error messages.
type Word struct {
	Value string
	Line  int
}

// UnmarshalYAML implements [yaml.Unmarshaler].
func (w *Word) UnmarshalYAML(node *yaml.Node) error {
	w.Line = node.Line
	return node.Decode(&w.Value)
}

// Empty reports whether the key was left out.
func (w Word) Empty() bool { return w.Value == "" }

// Prose is Markdown, rendered when the lesson loads.
type Prose struct {
	Word
	prose.Text
}

// Script is one or more shell lines.
type Script struct{ Word }

// Expression is CEL, compiled when the lesson loads.
type Expression struct {
	Word
	// Eval is nil if the key was left out.
	Eval func(variables map[string]any) (any, error)
}

// Condition is an expression that gives a bool.
type Condition struct{ Expression }

// Phrase is an expression that gives a string.
type Phrase struct{ Expression }

// Answer is an expression that gives a string, or a list of strings that are all right.
type Answer struct{ Expression }
