package tools

import (
	"strings"

	"github.com/spf13/pflag"
)

func uniq(f *pflag.FlagSet) action {
	counted := f.BoolP("count", "c", false, "say how many times each line comes")
	repeated := f.BoolP("repeated", "d", false, "print only lines that repeat")
	single := f.BoolP("unique", "u", false, "print only lines that do not")
	fold := f.BoolP("ignore-case", "i", false, "ignore case")
	return func(r *run) error {
		if err := r.expect(0, 1); err != nil {
			return err
		}
		// If no flag depends on the count, a line is printed as soon as it is read.
		eager := !*counted && !*repeated && !*single
		first, times := "", 0
		endGroup := func() {
			if eager || times == 0 || *repeated && times == 1 || *single && times > 1 {
				return
			}
			if *counted {
				r.printf("%7d ", times)
			}
			r.print(first, "\n")
		}
		for line := range r.allLines(r.cannotRead) {
			line = chomp(line)
			if times > 0 && (line == first || *fold && strings.EqualFold(line, first)) {
				times++
				continue
			}
			endGroup()
			first, times = line, 1
			if eager {
				r.print(line, "\n")
			}
		}
		endGroup()
		return nil
	}
}
