package lessons

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

// file collects the mistakes found in one YAML file.
type file struct {
	// name is its path as an author would type it.
	name     string
	data     []byte
	mistakes []error
}

func (f *file) complain(line int, format string, args ...any) {
	mistake := fmt.Errorf("%s:%d: %s", f.name, max(line, 1), fmt.Sprintf(format, args...))
	// Each case of a step would report the step's own mistakes again.
	if !slices.ContainsFunc(f.mistakes, func(other error) bool { return other.Error() == mistake.Error() }) {
		f.mistakes = append(f.mistakes, mistake)
	}
}

func (f *file) err() error { return errors.Join(f.mistakes...) }

var (
	yamlComplaint = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownKey    = regexp.MustCompile(`^field (.*) not found in type .*`)
	wrongShape    = regexp.MustCompile("^cannot unmarshal !!(\\w+)( `.*`)? into (.*)")
	quotedValue   = regexp.MustCompile("^ `(\\d+|true|false)`$")
)

// folder is where lessons are read from.
type folder struct {
	fs.FS
	// shown starts each path in a message.
	shown string
}

func (d folder) sub(name string) folder {
	inner, _ := fs.Sub(d.FS, name) // The name is an id or an entry of d, and so a valid path.
	return folder{inner, filepath.Join(d.shown, name)}
}

// find returns the files that have a stem and either of YAML's endings.
func (d folder) find(stem string) []string {
	names, _ := fs.Glob(d, stem+".y*ml") // The stem is a constant.
	return slices.DeleteFunc(names, func(name string) bool { return name != stem+".yaml" && name != stem+".yml" })
}

func (d folder) has(stem string) bool { return len(d.find(stem)) > 0 }

// read decodes STEM.yaml or STEM.yml strictly: an unknown key is a mistake, and so is a second document.
func (d folder) read(stem string, into any) *file {
	names := d.find(stem)
	name := append(names, stem+".yaml")[0]
	f := &file{name: filepath.Join(d.shown, name)}
	if len(names) > 1 {
		f.complain(1, "there is also a %s; keep one of them", names[1])
	}
	data, err := fs.ReadFile(d, name)
	if err != nil {
		f.complain(1, "%v", errors.Unwrap(err))
		return f
	}
	f.data = data
	var root yaml.Node
	if yaml.Unmarshal(data, &root) == nil {
		f.complainOfTags(&root)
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
	} else if f.complainOfSlips() {
		return f
	} else {
		complaints[0] += likelyCause(complaints[0])
	}
	for _, complaint := range complaints {
		parts := yamlComplaint.FindStringSubmatch(complaint)
		line, _ := strconv.Atoi(parts[1])
		f.complain(line, "%s", inPlainWords(parts[2]))
	}
	return f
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
	case parts[1] == "str" && quotedValue.MatchString(parts[2]):
		wanted += ", with no quotes round it"
	case parts[1] == "map":
		wanted += ` (put quotes round text that has ": " in it)`
	}
	return "expected " + wanted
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
