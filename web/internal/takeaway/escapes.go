package takeaway

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// encoding is one way to escape the characters of a text.
type encoding struct {
	// description completes a sentence about a value, for the reader of the file.
	description string
	// starts holds the characters with which an escape can start.
	starts string
	// unescape returns the meaning and the size of the escape at the start of s. The size is 0 if there is none.
	unescape func(s string) (meaning string, size int)
}

var (
	urlEncoding = encoding{"with URL encoding (for example, %40 for @)", "%", unescapePercent}
	backslashes = encoding{`with backslash escapes (for example, \" for ")`, `\`, unescapeBackslash}
	// In YAML, \xfc is one character. In Bash, it is one byte of a character.
	yamlBackslashes = encoding{backslashes.description, `\`, unescapeYAML}
	quoting         = encoding{
		"with the quotes or the indentation that YAML or a shell needs", "'\r\n", unescapeQuoting,
	}
	encodings = []encoding{urlEncoding, backslashes, yamlBackslashes, quoting}
)

// decoded is a text from which some layers of escapes have been removed.
type decoded struct {
	text string
	// offsets maps each byte of text, and the end of text, to its offset in the original. It is nil for the original
	// itself.
	offsets []int32
	// layers holds the descriptions of the encodings, from the innermost to the outermost.
	layers []string
}

func (d decoded) originalOffset(i int) int {
	if d.offsets == nil {
		return i
	}
	return int(d.offsets[i])
}

// decode removes one layer of escapes in a single pass. It reports whether the text changed.
func (d decoded) decode(e encoding) (decoded, bool) {
	if !strings.ContainsAny(d.text, e.starts) {
		return d, false
	}
	text := make([]byte, 0, len(d.text))
	offsets := make([]int32, 0, len(d.text)+1)
	for i := 0; i < len(d.text); {
		meaning := d.text[i : i+1]
		size := 1
		if strings.IndexByte(e.starts, d.text[i]) >= 0 {
			if unescaped, n := e.unescape(d.text[i:]); n > 0 {
				meaning = unescaped
				size = n
			}
		}
		text = append(text, meaning...)
		for range len(meaning) {
			offsets = append(offsets, int32(d.originalOffset(i)))
		}
		i += size
	}
	offsets = append(offsets, int32(d.originalOffset(len(d.text))))
	layers := append([]string{e.description}, d.layers...)
	return decoded{string(text), offsets, layers}, string(text) != d.text
}

// eachDecoding visits a text, and every text that results from removing up to depth layers of escapes.
func eachDecoding(text string, depth int, visit func(decoded)) {
	depthLeft := map[string]int{}
	var descend func(d decoded, depth int)
	descend = func(d decoded, depth int) {
		if earlier, seen := depthLeft[d.text]; seen && earlier >= depth {
			return
		}
		depthLeft[d.text] = depth
		visit(d)
		if depth == 0 {
			return
		}
		for _, e := range encodings {
			if next, changed := d.decode(e); changed {
				descend(next, depth-1)
			}
		}
	}
	descend(decoded{text: text}, depth)
}

func unescapePercent(s string) (string, int) {
	const size = len("%40")
	if len(s) >= size {
		if b, err := hex.DecodeString(s[1:size]); err == nil {
			return string(b), size
		}
	}
	return "", 0
}

// namedEscapes holds the escapes of YAML and Bash that Go does not have.
var namedEscapes = map[byte]string{'e': "\x1b", 'E': "\x1b", 'N': "\u0085", '_': "\u00a0", 'L': "\u2028", 'P': "\u2029"}

// unescapeBackslash reads a backslash escape of JSON, of YAML's double quotes or of a shell.
func unescapeBackslash(s string) (string, int) {
	if len(s) < 2 {
		return "", 0
	}
	if r, size := surrogatePair(s); size > 0 {
		return string(r), size
	}
	r, isRune, rest, err := strconv.UnquoteChar(s, '"')
	switch next := s[1]; {
	case err == nil && isRune:
		return string(r), len(s) - len(rest)
	case err == nil:
		return string([]byte{byte(r)}), len(s) - len(rest)
	case namedEscapes[next] != "":
		return namedEscapes[next], 2
	case next == '\n': // The text continues on the next line.
		return "", len(s) - len(strings.TrimLeft(s[2:], " \t"))
	case !isWordByte(next) || next == '-':
		return s[1:2], 2
	}
	return "", 0
}

func unescapeYAML(s string) (string, int) {
	meaning, size := unescapeBackslash(s)
	if size > 0 && s[1] == 'x' {
		meaning = string(rune(meaning[0]))
	}
	return meaning, size
}

// surrogatePair reads the two escapes with which JSON writes a character such as an emoji.
func surrogatePair(s string) (r rune, size int) {
	const half = len(`\ud83d`)
	if len(s) < 2*half || s[:2] != `\u` || s[half:half+2] != `\u` {
		return 0, 0
	}
	high, _ := strconv.ParseUint(s[2:half], 16, 16) // An error gives 0, which is not half of a pair.
	low, _ := strconv.ParseUint(s[half+2:2*half], 16, 16)
	r = utf16.DecodeRune(rune(high), rune(low))
	if r == utf8.RuneError {
		return 0, 0
	}
	return r, 2 * half
}

// unescapeQuoting reads a single quote inside single quotes, or line breaks with the indentation after them.
func unescapeQuoting(s string) (string, int) {
	for _, escape := range []string{`'\''`, `'"'"'`, `''`} {
		if strings.HasPrefix(s, escape) {
			return "'", len(escape)
		}
	}
	return "\n", len(s) - len(strings.TrimLeft(s, "\r\n \t"))
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_' || b == '-'
}
