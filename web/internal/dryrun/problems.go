package dryrun

import (
	"regexp"
	"strconv"
	"strings"

	"oplab/internal/text/words"
)

// maxMessage is how many characters of an error message are shown.
const maxMessage = 400

var (
	syntaxError = regexp.MustCompile(`yaml: (?:unmarshal errors:\s+)?line (\d+): (.*)`)
	// Each of fieldErrors matches a whole message about one field, and captures the field's path.
	fieldErrors = []*regexp.Regexp{
		regexp.MustCompile(`(?:unknown|duplicate) field "([^"]+)"`),
		regexp.MustCompile(`cannot unmarshal \S+(?: \S+)? into Go struct field \w*\.(\S+) of type \S+`),
		regexp.MustCompile(`(\S+): (?:Invalid value|Required value|Unsupported value|Forbidden|Duplicate value|` +
			`Not found|Too long|Too many|Too short).*`),
	}
	// wholeErrors are about the whole document. Each is shown at the path that most likely caused it.
	wholeErrors = []struct {
		pattern *regexp.Regexp
		path    string
	}{
		{regexp.MustCompile(`no matches for kind "[^"]*" in version "[^"]*"`), "kind"},
		{regexp.MustCompile(`namespaces "[^"]*" not found`), "metadata.namespace"},
		{regexp.MustCompile(`resource name may not be empty`), "metadata"},
		{regexp.MustCompile(`(?:apiVersion|kind) not set(?:, kind not set)?`), ""},
	}
	// preamble matches what kubectl prints before the server's message. After a failed patch, that includes the patch.
	preamble = regexp.MustCompile(`(?s)^(?:.*\nfor: "STDIN": )?(?:error: |Error from server(?: \(\w+\))?: )?` +
		`(?:error (?:when \w+|validating) "STDIN": )?`)
	warning = regexp.MustCompile(`(?m)^Warning: .*\n?`)
	// dump matches a whole object that is printed in the middle of a message.
	dump = regexp.MustCompile(`(?m)^.*Invalid value: "(?:\{|map\[).*": (strict decoding error|json: |cannot unmarshal)`)
)

// problems turns what kubectl printed about the document into at least one problem.
func (d *document) problems(stderr string) (found []Problem) {
	add := func(line int, message string) {
		found = append(found, Problem{d.before + line, words.Cut(message, maxMessage)})
	}
	addAt := func(path, message string) {
		_, line := d.find(path)
		add(line, message)
	}
	output := strings.TrimSpace(preamble.ReplaceAllString(warning.ReplaceAllString(stderr, ""), ""))
	output = dump.ReplaceAllString(output, "$1")

	if match := syntaxError.FindStringSubmatch(output); match != nil {
		add(d.syntaxLine(match[1], match[2]))
		return found
	}
	for _, pattern := range fieldErrors {
		for _, match := range pattern.FindAllStringSubmatch(output, -1) {
			// This message says only that the other errors stopped the server from running the CEL rules.
			if !strings.Contains(match[0], "some validation rules were not checked") {
				addAt(asWritten(match[1]), match[0])
			}
		}
	}
	for _, whole := range wholeErrors {
		if message := whole.pattern.FindString(output); message != "" && len(found) == 0 {
			addAt(whole.path, message)
		}
	}
	if len(found) == 0 {
		addAt("", output)
	}
	return found
}

// syntaxLine returns the line and the message of a syntax error. For a tab, the YAML parser may report the line before
// the tab, and syntaxLine corrects that.
func (d *document) syntaxLine(number, message string) (int, string) {
	lines := strings.Split(strings.TrimRight(d.text, "\n"), "\n")
	line, _ := strconv.Atoi(number)
	line = min(max(line, 1), len(lines))
	for at := line; at <= min(line+1, len(lines)); at++ {
		if strings.HasPrefix(strings.TrimLeft(lines[at-1], " "), "\t") {
			return at, message + " (indent with spaces, not a tab)"
		}
	}
	return line, message
}

// asWritten converts a path in a CRD's error to the path in the manifest. The server moves the fields that all versions
// have in common up to the spec, and reports them there.
func asWritten(path string) string {
	return strings.NewReplacer(
		"spec.validation.", "spec.versions[0].schema.",
		"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
		"spec.subresources", "spec.versions[0].subresources",
	).Replace(path)
}
