package tools

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/tools/diff"
)

const defaultContext = 3

// UnifiedDiff returns what diff -u prints, with the labels after --- and +++. It is empty for equal texts.
func UnifiedDiff(labelA, labelB string, a, b []byte) string {
	return (&comparison{}).report(a, b).Unified(labelA, labelB, defaultContext)
}

type comparison struct {
	*run
	unified, recursive, absentIsEmpty, brief, saySame, color bool
	ignoreCase, ignoreSpace, ignoreSpaceChange               bool
	context                                                  uint16
	labels                                                   []string
	// heading is printed before the changes of each file in a folder.
	heading string
}

func diffTool(f *pflag.FlagSet) action {
	var c comparison
	f.BoolVarP(&c.unified, "unified", "u", false, "print changes with 3 lines around them")
	f.Uint16VarP(&c.context, "unified-lines", "U", defaultContext, "the same, with `N` lines")
	f.BoolVarP(&c.recursive, "recursive", "r", false, "compare the folders inside too")
	f.BoolVarP(&c.absentIsEmpty, "new-file", "N", false, "take a missing file for an empty one")
	f.BoolVarP(&c.brief, "brief", "q", false, "say only whether files differ")
	f.BoolVarP(&c.saySame, "report-identical-files", "s", false, "say so when they do not")
	f.BoolVarP(&c.ignoreCase, "ignore-case", "i", false, "ignore case")
	f.BoolVarP(&c.ignoreSpace, "ignore-all-space", "w", false, "ignore blanks")
	f.BoolVarP(&c.ignoreSpaceChange, "ignore-space-change", "b", false, "ignore how many blanks there are")
	f.StringArrayVar(&c.labels, "label", nil, "print `TEXT` in place of a file's name; may be repeated")
	colored := colorFlag(f)
	return func(r *run) error {
		if err := r.expect(2, 2); err != nil {
			return err
		}
		c.run = r
		c.color = colored(r)
		c.unified = c.unified || f.Changed("unified-lines")
		switch a, b := r.operands[0], r.operands[1]; {
		case r.isDir(a) && r.isDir(b):
			c.heading = "diff "
			for _, arg := range r.Args {
				if arg != a && arg != b {
					c.heading += quoteIfNeeded(arg) + " "
				}
			}
			c.folders(a, b)
		case r.isDir(a):
			c.files(under(a, path.Base(b)), b)
		case r.isDir(b):
			c.files(a, under(b, path.Base(a)))
		default:
			c.files(a, b)
		}
		return nil
	}
}

func (c *comparison) differ(texts ...string) {
	c.print(texts...)
	c.status = max(c.status, 1)
}

func (c *comparison) folders(dirA, dirB string) {
	inA, _ := c.Files.ReadDir(dirA)
	inB, _ := c.Files.ReadDir(dirB)
	var names []string
	for _, entry := range slices.Concat(inA, inB) {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		a, b := under(dirA, name), under(dirB, name)
		entryA, errA := c.Files.Stat(a)
		entryB, errB := c.Files.Stat(b)
		switch {
		case errB != nil && !c.absentIsEmpty:
			c.differ("Only in ", label(dirA), ": ", label(name), "\n")
		case errA != nil && !c.absentIsEmpty:
			c.differ("Only in ", label(dirB), ": ", label(name), "\n")
		case errA == nil && errB == nil && entryA.IsDir != entryB.IsDir:
			kinds := map[bool]string{true: " is a directory", false: " is a regular file"}
			c.differ("File ", label(a), kinds[entryA.IsDir], " while file ", label(b), kinds[entryB.IsDir], "\n")
		case !entryA.IsDir && !entryB.IsDir:
			c.files(a, b)
		case c.recursive:
			c.folders(a, b)
		default:
			c.print("Common subdirectories: ", label(a), " and ", label(b), "\n")
		}
	}
}

func (c *comparison) files(nameA, nameB string) {
	a, errA := c.readAll(nameA)
	b, errB := c.readAll(nameB)
	readable := true
	for i, err := range []error{errA, errB} {
		countsAsEmpty := c.absentIsEmpty && errors.Is(err, memfs.ErrNotExist) && (errA == nil || errB == nil)
		if err != nil && !countsAsEmpty {
			c.cannotRead([]string{nameA, nameB}[i], err)
			readable = false
		}
	}
	if !readable || c.stopped() {
		return
	}
	labels := []string{label(nameA), label(nameB)}
	copy(labels, c.labels)
	report := c.report(a, b)
	switch {
	case len(report.Changes) == 0:
		if c.saySame {
			c.print("Files ", labels[0], " and ", labels[1], " are identical\n")
		}
		return
	case c.brief:
		c.differ("Files ", labels[0], " and ", labels[1], " differ\n")
		return
	case c.heading != "":
		c.print(c.heading, labels[0], " ", labels[1], "\n")
	}
	if c.unified {
		c.differ(report.Unified(labels[0], labels[1], int(c.context)))
	} else {
		c.differ(report.Normal())
	}
}

func (c *comparison) report(a, b []byte) diff.Report {
	linesA := slices.Collect(strings.Lines(string(a)))
	linesB := slices.Collect(strings.Lines(string(b)))
	changes := diff.Compare(c.significant(linesA), c.significant(linesB))
	return diff.Report{A: linesA, B: linesB, Changes: changes, Color: c.color}
}

// significant returns the lines without the differences that the flags ignore.
func (c *comparison) significant(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if c.ignoreCase {
			line = strings.ToLower(line)
		}
		if c.ignoreSpace {
			line = strings.Join(strings.Fields(line), "")
		} else if c.ignoreSpaceChange {
			// The dot makes an indented line differ from a line that is not indented.
			line = strings.Join(strings.Fields("."+line), " ")
		}
		lines[i] = line
	}
	return lines
}
