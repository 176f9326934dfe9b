package tools

import (
	"errors"
	"path"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"oplab/internal/terminal/memfs"
)

// eachOperand calls do for each operand and reports each failure. It returns an error if there are no operands.
func eachOperand(r *run, failed string, do func(name string) error) error {
	for _, name := range r.operands {
		if err := do(name); err != nil {
			r.warn("%s %s: %v", failed, quote(name), err)
		}
	}
	return r.expect(1, many)
}

func mkdir(f *pflag.FlagSet) action {
	parents := f.BoolP("parents", "p", false, "make the folders above too, and accept one that exists")
	return func(r *run) error {
		return eachOperand(r, "cannot create directory", func(name string) error {
			if *parents {
				return memfs.MkdirAll(r.Files, name)
			}
			return r.Files.Mkdir(name)
		})
	}
}

func rmdir(*pflag.FlagSet) action {
	return func(r *run) error {
		return eachOperand(r, "failed to remove", func(name string) error {
			if _, err := r.Files.ReadDir(name); err != nil {
				return err
			}
			return r.Files.Remove(name)
		})
	}
}

func touch(*pflag.FlagSet) action {
	return func(r *run) error {
		return eachOperand(r, "cannot touch", func(name string) error {
			if r.isDir(name) {
				return nil
			}
			return r.save(name, nil, true)
		})
	}
}

var fileMode = regexp.MustCompile(`^([0-7]{1,4}|([ugoa]*([-+=][rwxXst]+|=)+,?)+)$`)

func chmod(f *pflag.FlagSet) action {
	f.BoolP("recursive", "R", false, "take in what is in folders")
	return func(r *run) error {
		if err := r.expect(2, many); err != nil {
			return err
		}
		if mode := r.shift(); !fileMode.MatchString(mode) {
			return usageErrorf("invalid mode: %s", quote(mode))
		}
		return eachOperand(r, "cannot access", func(name string) error {
			_, err := r.Files.Stat(name)
			return err
		})
	}
}

func rm(f *pflag.FlagSet) action {
	recursive := f.BoolP("recursive", "r", false, "remove folders and all that is in them")
	f.BoolVarP(recursive, "Recursive", "R", false, "the same as -r")
	force := f.BoolP("force", "f", false, "say nothing of files that do not exist")
	verbose := f.BoolP("verbose", "v", false, "name each file that is removed")
	return func(r *run) error {
		if *force && len(r.operands) == 0 {
			return nil
		}
		return eachOperand(r, "cannot remove", func(name string) error {
			entry, err := r.Files.Stat(name)
			switch {
			case *force && (errors.Is(err, memfs.ErrNotExist) || errors.Is(err, memfs.ErrNotDir)):
			case err != nil:
				return err
			case entry.IsDir && !*recursive:
				return memfs.ErrIsDir
			case slices.Contains([]string{".", ".."}, path.Base(name)):
				r.warn("refusing to remove '.' or '..' directory: skipping %s", quote(name))
			case memfs.Abs(r.Dir, name) == "/":
				r.warn("it is dangerous to operate recursively on '/'")
			default:
				removeTree(r, name, *verbose)
			}
			return nil
		})
	}
}

func removeTree(r *run, name string, verbose bool) {
	children, notDir := r.Files.ReadDir(name)
	for _, child := range children {
		removeTree(r, under(name, child.Name), verbose)
	}
	switch err := r.Files.Remove(name); {
	case err != nil:
		r.warn("cannot remove %s: %v", quote(name), err)
	case verbose && notDir == nil:
		r.print("removed directory ", quote(name), "\n")
	case verbose:
		r.print("removed ", quote(name), "\n")
	}
}

func tee(f *pflag.FlagSet) action {
	appending := f.BoolP("append", "a", false, "add to the files instead of replacing them")
	return func(r *run) error {
		// A file that fails once is not tried again.
		write := func(data []byte, appending bool) {
			r.operands = slices.DeleteFunc(r.operands, func(name string) bool {
				err := r.save(name, data, appending)
				if err != nil {
					r.cannotRead(name, err)
				}
				return err != nil
			})
		}
		write(nil, *appending)
		in, _ := r.open("-")
		for chunk := range r.chunks(in) {
			write(chunk, true)
			r.print(string(chunk))
		}
		return nil
	}
}
