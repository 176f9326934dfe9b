package tools

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/pflag"

	"oplab/internal/terminal/memfs"
)

// A transfer holds the logic that cp and mv share: where each source goes, and what may be replaced there.
type transfer struct {
	*run
	keep, verbose bool
}

func transferFlags(f *pflag.FlagSet) *transfer {
	var t transfer
	f.BoolP("force", "f", false, "replace files without asking, as is always done")
	f.BoolVarP(&t.keep, "no-clobber", "n", false, "never replace a file")
	f.BoolVarP(&t.verbose, "verbose", "v", false, "name each file")
	return &t
}

func cp(f *pflag.FlagSet) action {
	t := transferFlags(f)
	recursive := f.BoolP("recursive", "r", false, "copy folders and all that is in them")
	f.BoolVarP(recursive, "Recursive", "R", false, "the same as -r")
	f.BoolVarP(recursive, "archive", "a", false, "the same as -r")
	return func(r *run) error {
		return t.each(r, func(from, to string) {
			switch {
			case r.isDir(from) && !*recursive:
				r.warn("-r not specified; omitting directory %s", quote(from))
			case t.isInside(to, from):
				r.warn("cannot copy a directory, %s, into itself, %s", quote(from), quote(to))
			default:
				t.copy(from, to)
			}
		})
	}
}

func mv(f *pflag.FlagSet) action {
	t := transferFlags(f)
	return func(r *run) error {
		return t.each(r, func(from, to string) {
			if t.isInside(to, from) {
				r.warn("cannot move %s to a subdirectory of itself, %s", quote(from), quote(to))
			} else if t.mayReplace(from, to) {
				if err := r.Files.Rename(from, to); err != nil {
					r.warn("cannot move %s to %s: %v", quote(from), quote(to), err)
				} else if t.verbose {
					r.print("renamed ", quote(from), " -> ", quote(to), "\n")
				}
			}
		})
	}
}

func (t *transfer) each(r *run, do func(from, to string)) error {
	t.run = r
	switch len(r.operands) {
	case 0:
		return usageErrorf("missing file operand")
	case 1:
		return usageErrorf("missing destination file operand after %s", quote(r.operands[0]))
	}
	last := len(r.operands) - 1
	sources, target := r.operands[:last], r.operands[last]
	_, notDir := r.Files.ReadDir(target)
	if notDir != nil && len(sources) > 1 {
		return fmt.Errorf("target %s: %w", quote(target), notDir)
	}
	for _, from := range sources {
		to := target
		if notDir == nil {
			to = under(target, path.Base(from))
		}
		switch _, err := r.Files.Stat(from); {
		case err != nil && from != devNull:
			r.warn("cannot stat %s: %v", quote(from), err)
		case memfs.Abs(r.Dir, from) == memfs.Abs(r.Dir, to):
			r.warn("%s and %s are the same file", quote(from), quote(to))
		case strings.HasSuffix(to, "/") && !r.isDir(from):
			r.warn("cannot create regular file %s: %v", quote(to), memfs.ErrNotDir)
		default:
			do(from, to)
		}
	}
	return nil
}

func (t *transfer) isInside(name, dir string) bool {
	return t.isDir(dir) && strings.HasPrefix(memfs.Abs(t.Dir, name), under(memfs.Abs(t.Dir, dir), ""))
}

func (t *transfer) mayReplace(from, to string) bool {
	old, err := t.Files.Stat(to)
	switch fromDir := t.isDir(from); {
	case err != nil:
		return true
	case fromDir && !old.IsDir:
		t.warn("cannot overwrite non-directory %s with directory %s", quote(to), quote(from))
	case !fromDir && old.IsDir:
		t.warn("cannot overwrite directory %s with non-directory", quote(to))
	default:
		return fromDir || !t.keep
	}
	return false
}

func (t *transfer) copy(from, to string) {
	if !t.mayReplace(from, to) {
		return
	}
	kind := "regular file"
	data, err := t.readAll(from)
	if errors.Is(err, memfs.ErrIsDir) {
		kind, err = "directory", t.Files.Mkdir(to)
	} else if err == nil {
		err = t.save(to, data, false)
	}
	if err != nil && !errors.Is(err, memfs.ErrExist) {
		t.warn("cannot create %s %s: %v", kind, quote(to), err)
		return
	}
	if t.verbose && err == nil {
		t.print(quote(from), " -> ", quote(to), "\n")
	}
	children, _ := t.Files.ReadDir(from)
	for _, child := range children {
		t.copy(under(from, child.Name), under(to, child.Name))
	}
}
