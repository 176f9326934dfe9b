package tools

import (
	"github.com/spf13/pflag"

	"oplab/internal/memfs"
)

func (r *run) isDir(name string) bool {
	entry, err := r.Files.Stat(name)
	return err == nil && entry.IsDir
}

// eachOperand does something to each operand, of which there must be one, and reports each failure.
func (r *run) eachOperand(failed string, do func(name string) error) error {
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
		return r.eachOperand("cannot create directory", func(name string) error {
			if *parents {
				return memfs.MkdirAll(r.Files, name)
			}
			return r.Files.Mkdir(name)
		})
	}
}
