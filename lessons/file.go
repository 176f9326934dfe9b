package lessons

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"gopkg.in/yaml.v3"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/play"
	"oplab/internal/prose"
	"oplab/internal/words"
)

// file collects the mistakes found in one YAML file.
type file struct {
	name     string
	mistakes []error
}

func (f *file) complain(line int, format string, args ...any) {
	f.mistakes = append(f.mistakes, fmt.Errorf("%s:%d: %s", f.name, max(line, 1), fmt.Sprintf(format, args...)))
}

func (f *file) err() error { return errors.Join(f.mistakes...) }

var (
	yamlComplaint = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownKey    = regexp.MustCompile(`^field (.*) not found in type .*`)
	wrongShape    = regexp.MustCompile("^cannot unmarshal !!(\\w+)( `.*`)? into (.*)")
)

// read decodes a file strictly: an unknown key is a mistake, and so is a second document.
func read(dir fs.FS, name string, into any) *file {
	f := &file{name: name}
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		f.mistakes = append(f.mistakes, err)
		return f
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err = decoder.Decode(into)
	for err == nil {
		var extra yaml.Node
		if err = decoder.Decode(&extra); err == nil && extra.Content[0].Tag != "!!null" {
			f.complain(extra.Line, "a second document starts here, but this file may hold only one")
		}
	}
	if errors.Is(err, io.EOF) {
		return f
	}
	complaints := []string{err.Error()}
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		complaints = several.Errors
	} else {
		f.complainOfStrays(data)
	}
	for _, complaint := range complaints {
		parts := yamlComplaint.FindStringSubmatch(complaint)
		line, _ := strconv.Atoi(parts[1])
		f.complain(line, "%s", inPlainWords(parts[2]))
	}
	return f
}

// strays come with pasted text. The YAML library stumbles on them without naming them.
var strays = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`(?m)^ *\t`), "found a tab character; indent with spaces"},
	{regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{a0}`), "found a non-breaking space; type a plain one"},
	{regexp.MustCompile("(?m)^```"), "found a Markdown fence; remove the ``` lines"},
}

func (f *file) complainOfStrays(data []byte) {
	for _, stray := range strays {
		if at := stray.pattern.FindIndex(data); at != nil {
			f.complain(1+bytes.Count(data[:at[0]], []byte("\n")), "%s", stray.cause)
		}
	}
}

// inPlainWords takes Go's type names out of the YAML library's messages.
func inPlainWords(message string) string {
	parts := wrongShape.FindStringSubmatch(message)
	if parts == nil {
		return unknownKey.ReplaceAllString(message, `unknown key "$1"`)
	}
	wanted := map[string]string{"string": "text", "int": "a whole number", "bool": "true or false"}[parts[3]]
	switch {
	case strings.HasPrefix(parts[3], "[]"):
		wanted = "a list"
	case wanted == "":
		wanted = "keys with values"
	case parts[1] == "map":
		wanted += ` (put quotes round text that has ": " in it)`
	}
	return "expected " + wanted
}

// compile renders each Prose under value, parses each Script and compiles each expression.
// It returns the glossary terms that were used.
func (f *file) compile(value any, glossary map[string]play.Term) (terms []string) {
	walk(reflect.ValueOf(value), func(field any) {
		var word play.Word
		var err error
		switch field := field.(type) {
		case *play.Prose:
			word = field.Word
			field.Text, err = prose.Render(field.Value)
			for _, term := range field.Terms {
				if _, known := glossary[term]; !known {
					f.complain(word.Line, "the glossary has no entry for %q", term)
				}
			}
			terms = append(terms, field.Terms...)
		case *play.Script:
			word = field.Word
			_, err = syntax.NewParser().Parse(strings.NewReader(field.Value), "shell")
		case *play.Condition:
			word = field.Word
			field.Eval, err = compileExpression(field.Value, cel.BoolType)
		case *play.Phrase:
			word = field.Word
			field.Eval, err = compileExpression(field.Value, cel.StringType)
		}
		if err != nil {
			f.complain(word.Line, "%v", err)
		}
	})
	slices.Sort(terms)
	return slices.Compact(terms)
}

// walk visits a pointer to each struct under value.
func walk(value reflect.Value, visit func(any)) {
	switch value.Kind() {
	case reflect.Pointer:
		walk(value.Elem(), visit)
	case reflect.Slice:
		for i := range value.Len() {
			walk(value.Index(i), visit)
		}
	case reflect.Struct:
		visit(value.Addr().Interface())
		for _, field := range value.Fields() {
			walk(field, visit)
		}
	}
}

// require takes pairs of a key and its value, and complains of each that is empty.
func (f *file) require(line int, what string, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if strings.TrimSpace(pair[1]) == "" {
			f.complain(line, "%s needs %q", what, pair[0])
		}
	}
}

// oneOf accepts a word that was left out.
func (f *file) oneOf(word play.Word, key string, allowed []string) {
	if !word.Empty() && !slices.Contains(allowed, word.Value) {
		f.complain(word.Line, "%s is %q, but must be %s", key, word.Value, words.Or(allowed))
	}
}

var idPattern = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

func (f *file) validID(id play.Word) bool {
	valid := idPattern.MatchString(id.Value)
	if !valid {
		f.complain(id.Line, "the id %q must be lower-case letters and digits, with single hyphens between", id.Value)
	}
	return valid
}
