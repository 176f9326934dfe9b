package tools

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

func comm(f *pflag.FlagSet) action {
	var hidden [3]bool
	f.BoolVarP(&hidden[0], "hide-first", "1", false, "leave out the lines that are only in FILE1")
	f.BoolVarP(&hidden[1], "hide-second", "2", false, "leave out the lines that are only in FILE2")
	f.BoolVarP(&hidden[2], "hide-common", "3", false, "leave out the lines that are in both")
	return func(r *run) error {
		if err := r.expect(2, 2); err != nil {
			return err
		}
		var sides [2][]string
		for i, name := range r.operands {
			data, err := r.readAll(name)
			if err != nil {
				return fmt.Errorf("%s: %w", quoteIfNeeded(name), err)
			}
			for line := range strings.Lines(string(data)) {
				sides[i] = append(sides[i], chomp(line))
			}
		}
		// As in GNU comm, unsorted input is reported only after the files have differed.
		var differed bool
		var disordered [2]bool
		for len(sides[0])+len(sides[1]) > 0 {
			column, from := 2, []int{0, 1}
			if len(sides[1]) == 0 || len(sides[0]) > 0 && sides[0][0] < sides[1][0] {
				column, from = 0, from[:1]
				differed = true
			} else if len(sides[0]) == 0 || sides[1][0] < sides[0][0] {
				column, from = 1, from[1:]
				differed = true
			}
			line := sides[from[0]][0]
			if !hidden[column] {
				for _, isHidden := range hidden[:column] {
					if !isHidden {
						r.print("\t")
					}
				}
				r.print(line, "\n")
			}
			for _, i := range from {
				sides[i] = sides[i][1:]
				if differed && !disordered[i] && len(sides[i]) > 0 && sides[i][0] < line {
					disordered[i] = true
					r.warn("file %d is not in sorted order", i+1)
				}
			}
		}
		if r.status != 0 {
			r.warn("input is not in sorted order")
		}
		return nil
	}
}
