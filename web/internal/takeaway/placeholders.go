package takeaway

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var placeholderPattern = regexp.MustCompile(`\$\{([A-Z0-9_]+)\}`)

// fillFunction defines a shell function that copies its input and replaces the placeholders that its arguments name.
// It prints nothing if a variable is not set, and kubectl refuses an empty manifest or patch.
//
// The function escapes each value for double quotes in JSON or YAML. It also escapes $, so that a value cannot become a
// placeholder, and U+2028 and U+2029, which YAML reads as line breaks. It refuses U+0085, which server-side apply would
// turn into a space. It avoids jq -R, which damages long lines in jq 1.6.
const fillFunction = `fill() { jq -nj --rawfile text /dev/stdin --arg names "$*" '` +
	`def value($name): env[$name] // "" | if . == "" then error($name + " is not set") ` +
	`elif contains("\u0085") then error($name + " has the character U+0085") else . end; ` +
	`def escape: reduce ("\\u0024", "\\u2028", "\\u2029") as $code (tojson | .[1:-1]; ` +
	`split("\"" + $code + "\"" | fromjson) | join($code)); ` +
	`reduce ($names | split(" ") | .[]) as $name ($text; split("${" + $name + "}") | join(value($name) | escape))'; }`

// hiddenNumber is a number with a placeholder in it. It is written without quotes, so that it becomes a number again.
type hiddenNumber string

// placeholder returns a shell word for a variable that the reader has to set. The command fails if the variable is not
// set.
func (f *file) placeholder(name string) string {
	f.require(name)
	return `"${` + name + `:?}"`
}

// require lists a variable for the reader. It returns the set of objects that contain the variable's placeholder.
func (f *file) require(name string) map[string]bool {
	if f.variables == nil {
		f.variables = map[string]map[string]bool{}
	}
	if f.variables[name] == nil {
		f.variables[name] = map[string]bool{}
	}
	return f.variables[name]
}

// fill returns the command that replaces some placeholders in its input.
func (f *file) fill(names []string) string {
	f.needsFill = true
	return "fill " + strings.Join(names, " ")
}

// shellWord returns a text as a shell word, in which the shell replaces the named placeholders.
func (f *file) shellWord(text string, names map[string]bool) (word string) {
	done := 0
	for _, place := range placeholderPattern.FindAllStringSubmatchIndex(text, -1) {
		if name := text[place[2]:place[3]]; names[name] {
			word += quote(text[done:place[0]]) + f.placeholder(name)
			done = place[1]
		}
	}
	return word + quote(text[done:])
}

// checks returns the first steps, which stop a script before it changes anything if a variable or jq is missing.
func (f *file) checks() (steps []step) {
	for _, name := range sortedKeys(f.variables) {
		command := "export " + name + "=" + f.placeholder(name)
		steps = append(steps, step{title: "Check that every variable is set, and export it.", command: command})
	}
	if f.needsFill {
		const title = "Define the command fill, which replaces placeholders. It needs the program jq."
		steps = append(steps, step{title: title, command: "jq -n empty"}, step{title: title, command: fillFunction})
	}
	return steps
}

const aboutVariables = `#
# The values of Secrets, and values that look like passwords, are not in this file. It has
# placeholders such as ${NAME} instead. The steps replace each one with a shell variable's value.
# Do not apply this file without the steps, because the objects would keep the placeholders.
# Before you start, set each variable below, for example with: export NAME='value'
# To see an original value, read its object in the lab with: kubectl get KIND NAME -o yaml
#
# Variables:
`

func (f *file) writeVariables(out *bytes.Buffer, meaningOf func(name string) string) {
	if len(f.variables) > 0 {
		out.WriteString(aboutVariables)
	}
	for _, name := range sortedKeys(f.variables) {
		sentence := fmt.Sprintf("Set %s to %s.", name, meaningOf(name))
		if objects := sortedKeys(f.variables[name]); len(objects) > 0 {
			sentence += " It is used in: " + strings.Join(objects, ", ") + "."
		}
		fmt.Fprintf(out, "# - %s\n", oneLine(sentence))
	}
}

// marshalForFill encodes a value so that each placeholder is in double quotes on one line, as [fillFunction] needs.
// No encoder offers that, so those strings are encoded as markers, which are then replaced.
func marshalForFill(value any, marshal func(any) ([]byte, error)) (string, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	m := markers{prefix: fmt.Sprintf("m%.8x", sha256.Sum256(plain))}
	data, err := marshal(m.mark(value))
	return strings.NewReplacer(m.replacements...).Replace(string(data)), err
}

// markers replace strings while a value is encoded.
type markers struct {
	// prefix comes from a hash of the value, so the value cannot contain it.
	prefix string
	// replacements holds pairs: a marker, and then the text that replaces it.
	replacements []string
}

func (m *markers) add(text string) string {
	marker := fmt.Sprintf("%s-%d-end", m.prefix, len(m.replacements))
	m.replacements = append(m.replacements, `"`+marker+`"`, text, marker, text)
	return marker
}

func (m *markers) mark(value any) any {
	switch value := value.(type) {
	case fields:
		marked := fields{}
		for _, key := range sortedKeys(value) {
			marked[m.markString(key)] = m.mark(value[key])
		}
		return marked
	case []any:
		marked := make([]any, len(value))
		for i, item := range value {
			marked[i] = m.mark(item)
		}
		return marked
	case hiddenNumber:
		return m.add(string(value))
	case string:
		return m.markString(value)
	}
	return value
}

func (m *markers) markString(s string) string {
	if !placeholderPattern.MatchString(s) {
		return s
	}
	return m.add(doubleQuoted(s))
}

// doubleQuoted returns a string in a form that JSON and YAML both read.
func doubleQuoted(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r < ' ' || r >= utf8.RuneSelf-1 && utf16.RuneLen(r) == 1:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
