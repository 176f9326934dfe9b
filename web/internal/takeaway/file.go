package takeaway

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"oplab/internal/object"
)

const (
	// commandPrefix starts each line of the opening comment that is a command, and no other line.
	commandPrefix = "#   "
	applyCommand  = "kubectl apply --server-side -f "
	fileName      = "manifests.yaml"
)

const introduction = `# This file rebuilds a cluster from Operator Lab. Save it as manifests.yaml, and run the
# indented commands in order, in Bash. Controllers then make their own objects again.
# The status of objects and the data in volumes are not copied.
`

const aboutPlaceholders = `#
# Secret values are left out. Each ${NAME:?} is a placeholder: set that shell variable
# first, for example with NAME='value' or NAME=$(cat FILE).
`

// file collects the download's text.
type file struct {
	notes map[string]bool
	steps []step
	parts [][]document
	// hasPlaceholders is true if a command needs a shell variable.
	hasPlaceholders bool
}

// step is one command, or else the number of a part to apply.
type step struct {
	title, command string
	part           int
}

// document is one manifest, with a comment that may be empty.
type document struct {
	comment  string
	manifest fields
}

// note adds a sentence for the reader, once.
func (f *file) note(format string, args ...any) {
	if f.notes == nil {
		f.notes = map[string]bool{}
	}
	f.notes[fmt.Sprintf(format, args...)] = true
}

// run adds commands. Those that follow each other with the same title are listed together.
func (f *file) run(title string, commands ...string) {
	for _, command := range commands {
		f.steps = append(f.steps, step{title: title, command: command})
	}
}

// runOn adds a command with one argument, or adds the argument to the same command just before it.
func (f *file) runOn(title, command, argument string) {
	if last := len(f.steps) - 1; last >= 0 && f.steps[last].title == title && strings.HasPrefix(f.steps[last].command, command) {
		f.steps[last].command += " " + argument
		return
	}
	f.run(title, command+" "+argument)
}

// apply adds manifests, and the step that applies them.
func (f *file) apply(title string, documents []document) {
	if len(documents) > 0 {
		f.parts = append(f.parts, documents)
		f.steps = append(f.steps, step{title: title, part: len(f.parts)})
	}
}

// placeholder returns a shell word for a variable that the reader has to set. The command fails if they have not.
func (f *file) placeholder(name string) string {
	f.hasPlaceholders = true
	return `"${` + name + `:?}"`
}

func (f *file) bytes() ([]byte, error) {
	out := bytes.NewBufferString(introduction)
	if f.hasPlaceholders {
		out.WriteString(aboutPlaceholders)
	}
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
			data, err := yaml.Marshal(d.manifest)
			if err != nil {
				return nil, fmt.Errorf("write %s: %w", text(d.manifest, "kind"), err)
			}
			out.WriteString("---\n")
			if d.comment != "" {
				fmt.Fprintf(out, "# %s\n", d.comment)
			}
			out.Write(data)
		}
	}
	return out.Bytes(), nil
}

func (f *file) writeSteps(out *bytes.Buffer) {
	if len(f.steps) == 0 {
		out.WriteString("#\n# There is nothing to apply.\n")
	}
	number := 0
	for i, s := range f.steps {
		if i == 0 || s.title != f.steps[i-1].title {
			number++
			fmt.Fprintf(out, "#\n# %d. %s\n", number, oneLine(s.title))
		}
		switch {
		case s.part == 0:
		case len(f.parts) == 1:
			s.command = applyCommand + fileName
		default:
			s.command = fmt.Sprintf("sed -n '/^# Part %d$/,/^# Part %d$/p' %s | %s-", s.part, s.part+1, fileName, applyCommand)
		}
		fmt.Fprintln(out, commandPrefix+s.command)
	}
}

// oneLine keeps a name with a line break in it from ending a comment.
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

// target names an object in a kubectl command.
func (in *inventory) target(ref object.Ref) string {
	resource := strings.ToLower(ref.Kind)
	switch kind := groupKind(ref); {
	case kind == definitionKind:
		resource = "crd"
	case in.kinds[kind].Learned:
		resource = ref.Resource.String()
	}
	return quote(resource+"/"+ref.Name) + inNamespace(ref.Namespace)
}

func inNamespace(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " -n " + quote(namespace)
}
