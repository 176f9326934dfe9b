package tools

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/awk"
	"oplab/sim/shell/internal/tools/posix"
)

func awkTool(f *pflag.FlagSet) action {
	separator := f.StringP(
		"field-separator",
		"F",
		" ",
		"split fields at `SEPARATOR`, a character or a regular expression",
	)
	assignments := f.StringArrayP("assign", "v", nil, "set a variable: `NAME=VALUE`")
	return func(r *run) error {
		if len(r.operands) == 0 {
			return usageErrorf("missing program")
		}
		program, err := awk.Parse(r.shift())
		if err != nil {
			r.warn("%v", err)
			r.status = 1
			return nil
		}
		variables := map[string]string{}
		for _, assignment := range append([]string{"FS=" + *separator}, *assignments...) {
			name, value, found := strings.Cut(assignment, "=")
			if !found {
				return usageErrorf("%s is not in the form NAME=VALUE", quote(assignment))
			}
			variables[name] = posix.Unescape(value)
		}
		status, err := program.Run(variables, r.out, func(yield func(awk.Record, error) bool) {
			for _, name := range r.sources() {
				in, err := r.open(name)
				if err != nil {
					yield(awk.Record{}, fmt.Errorf("cannot open file `%s' for reading: %w", label(name), err))
					return
				}
				record := awk.Record{File: name}
				for line := range r.lines(in) {
					record.Text = chomp(line)
					record.Number++
					if !yield(record, nil) {
						return
					}
				}
			}
		})
		r.status = max(r.status, status)
		if err != nil {
			return fmt.Errorf("fatal: %w", err)
		}
		return nil
	}
}
