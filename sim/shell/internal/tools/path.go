package tools

import (
	"cmp"
	"path"
	"strings"

	"github.com/spf13/pflag"
)

func basename(f *pflag.FlagSet) action {
	multiple := f.BoolP("multiple", "a", false, "take every operand for a name")
	suffix := f.StringP("suffix", "s", "", "drop `SUFFIX` from each name")
	return func(r *run) error {
		most := many
		if !*multiple && !f.Changed("suffix") {
			most = 2
		}
		if err := r.expect(1, most); err != nil {
			return err
		}
		if len(r.operands) == most {
			r.operands, *suffix = r.operands[:1], r.operands[1]
		}
		for _, name := range r.operands {
			if name != "" {
				name = path.Base(name)
			}
			r.print(cmp.Or(strings.TrimSuffix(name, *suffix), name), "\n")
		}
		return nil
	}
}

func dirname(*pflag.FlagSet) action {
	return func(r *run) error {
		for _, name := range r.operands {
			top := "."
			if path.IsAbs(name) {
				top = "/"
			}
			dir, _ := path.Split(strings.TrimRight(name, "/"))
			r.print(cmp.Or(strings.TrimRight(dir, "/"), top), "\n")
		}
		return r.expect(1, many)
	}
}

// under returns the path of a child of dir. Unlike path.Join, it keeps dir as it was typed.
func under(dir, child string) string {
	if dir == "" {
		return child
	}
	return strings.TrimRight(dir, "/") + "/" + child
}
