package takeaway

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
)

const (
	// commandPrefix starts each line of the opening comment that is a command, and no other line.
	commandPrefix = "#   "
	applyCommand  = "kubectl apply --server-side -f "
	fileName      = "manifests.yaml"
)

const introduction = `# This file creates your objects from Operator Lab on another Kubernetes cluster.
# Save it as manifests.yaml. Then run the commands of the numbered steps in order, in Bash.
# To run all the steps at once, and stop at the first error, use:
# sed -n 's/^#   //p' manifests.yaml > steps.sh && bash -e steps.sh
#
# Objects that a controller created, such as the pods of a Deployment, are not in this file.
# The controllers of the new cluster create them again.
# The status of objects and the data in volumes are not copied.
`

// file collects the download's text.
type file struct {
	notes map[string]bool
	steps []step
	parts [][]document
	// variables maps each shell variable that the steps need to the objects that hold a copy of its value.
	variables map[string]map[string]bool
	// needsFill is true if a step uses jq.
	needsFill bool
}

// step is either one command, or the number of a part to apply. If a part's step also has a command, that command fills
// in the part's placeholders.
type step struct {
	title, command string
	part           int
}

// document is one manifest, with a comment that may be empty.
type document struct {
	comment  string
	manifest fields
	// variables names the placeholders in the manifest.
	variables []string
}

// note adds a sentence for the reader. A repeated sentence is listed only once.
func (f *file) note(format string, args ...any) {
	if f.notes == nil {
		f.notes = map[string]bool{}
	}
	f.notes[fmt.Sprintf(format, args...)] = true
}

// run adds commands. Consecutive commands with the same title are listed together.
func (f *file) run(title string, commands ...string) {
	for _, command := range commands {
		f.steps = append(f.steps, step{title: title, command: command})
	}
}

// runWithArgument adds a command with one argument. If the previous step is the same command, it adds the argument to
// that step instead.
func (f *file) runWithArgument(title, command, argument string) {
	if len(f.steps) > 0 {
		last := &f.steps[len(f.steps)-1]
		if last.title == title && strings.HasPrefix(last.command, command) {
			last.command += " " + argument
			return
		}
	}
	f.run(title, command+" "+argument)
}

// apply adds manifests, and the step that applies them.
func (f *file) apply(title string, documents []document) {
	if len(documents) == 0 {
		return
	}
	f.parts = append(f.parts, documents)
	s := step{title: title, part: len(f.parts)}
	var names []string
	for _, d := range documents {
		names = append(names, d.variables...)
	}
	slices.Sort(names)
	if len(names) > 0 {
		s.command = f.fill(slices.Compact(names))
	}
	f.steps = append(f.steps, s)
}

// bytes returns the whole file. meaningOf says what the reader has to put in a variable.
func (f *file) bytes(meaningOf func(name string) string) ([]byte, error) {
	out := bytes.NewBufferString(introduction)
	f.writeVariables(out, meaningOf)
	if len(f.notes) > 0 {
		out.WriteString("#\n# Notes:\n")
	}
	for _, note := range sortedKeys(f.notes) {
		fmt.Fprintf(out, "# - %s\n", oneLine(note))
	}
	f.writeSteps(out)
	for i, part := range f.parts {
		if len(f.parts) > 1 {
			fmt.Fprintf(out, "# Part %d\n", i+1)
		}
		for _, d := range part {
			data, err := d.yaml()
			if err != nil {
				return nil, fmt.Errorf("write %s: %w", stringAt(d.manifest, "kind"), err)
			}
			out.WriteString("---\n")
			if d.comment != "" {
				fmt.Fprintf(out, "# %s\n", d.comment)
			}
			out.WriteString(data)
		}
	}
	return out.Bytes(), nil
}

func (d document) yaml() (string, error) {
	if len(d.variables) > 0 {
		return marshalForFill(d.manifest, yaml.Marshal)
	}
	data, err := yaml.Marshal(d.manifest)
	return string(data), err
}

func (f *file) writeSteps(out *bytes.Buffer) {
	if len(f.steps) == 0 {
		out.WriteString("#\n# There are no steps, because the cluster has no objects or changes of yours.\n")
	}
	number := 0
	steps := append(f.checks(), f.steps...)
	for i, s := range steps {
		if i == 0 || s.title != steps[i-1].title {
			number++
			fmt.Fprintf(out, "#\n# %d. %s\n", number, oneLine(s.title))
		}
		fmt.Fprintln(out, commandPrefix+f.commandOf(s))
	}
}

func (f *file) commandOf(s step) string {
	read := fmt.Sprintf("sed -n '/^# Part %d$/,/^# Part %d$/p' %s", s.part, s.part+1, fileName)
	switch {
	case s.part == 0:
		return s.command
	case len(f.parts) == 1 && s.command == "":
		return applyCommand + fileName
	case len(f.parts) == 1:
		return s.command + " < " + fileName + " | " + applyCommand + "-"
	case s.command == "":
		return read + " | " + applyCommand + "-"
	}
	return read + " | " + s.command + " | " + applyCommand + "-"
}

// oneLine replaces unprintable characters with spaces, so that a name with a line break cannot end a comment.
func oneLine(sentence string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, sentence)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quote returns a shell word on one line that stands for exactly the given text.
func quote(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case oneLine(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var escaped strings.Builder
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&escaped, `\x%02x`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return "$'" + escaped.String() + "'"
}

// describe names an object in a sentence.
func describe(ref object.Ref) string {
	if ref.Namespace == "" {
		return ref.Kind + " " + ref.Name
	}
	return ref.Kind + " " + ref.Namespace + "/" + ref.Name
}

func inNamespace(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " -n " + quote(namespace)
}
