package load

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

// file is one YAML file, and the mistakes that have been found in it.
type file struct {
	ErrorList
	data []byte
}

func newFile(path string) *file { return &file{ErrorList: ErrorList{Path: path}} }

// require takes pairs of a key and its value, and reports each key whose value is empty.
// what names the thing that needs the keys, such as "a step".
func (f *file) require(line int, what string, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if strings.TrimSpace(pair[1]) == "" {
			f.Errorf(line, "%s needs %q", what, pair[0])
		}
	}
}

// oneOf reports a key whose value is not one of the allowed values. It accepts a key that was left out.
func (f *file) oneOf(word play.Word, key string, allowed []string) {
	if !word.Empty() && !slices.Contains(allowed, word.Value) {
		f.Errorf(word.Line, "%s is %q, but must be %s", key, word.Value, words.Or(allowed))
	}
}

var idPattern = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// idSet checks that each item of a list has a valid ID, and that no two items have the same one.
type idSet struct {
	file *file
	// line is reported for an item that has no line of its own.
	line int
	seen []string
}

// add checks an item's ID, and returns the item's line. If the ID is missing, the item's line is the first of
// otherLines that is not zero.
func (s *idSet) add(id play.Word, what string, otherLines ...int) int {
	line := cmp.Or(id.Line, cmp.Or(otherLines...), s.line)
	switch {
	case id.Empty():
		s.file.require(line, what, "id", "")
	case slices.Contains(s.seen, id.Value):
		s.file.Errorf(line, "the id %q is used twice", id.Value)
	case !idPattern.MatchString(id.Value):
		s.file.Errorf(id.Line, "the id %q must be lower-case letters and digits, with single hyphens between", id.Value)
	default:
		s.seen = append(s.seen, id.Value)
	}
	return line
}
