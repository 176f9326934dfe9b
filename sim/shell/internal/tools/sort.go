package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A sortedLine stores a line with its keys, so that the keys are extracted only once.
type sortedLine struct {
	text string
	keys []string
}

func sortTool(f *pflag.FlagSet) action {
	var global ordering
	f.BoolVarP(&global.numeric, "numeric-sort", "n", false, "compare numbers")
	f.BoolVarP(&global.human, "human-numeric-sort", "h", false, "compare sizes such as 2K and 1Gi")
	f.BoolVarP(&global.version, "version-sort", "V", false, "compare versions such as v1.9 and v1.10")
	f.BoolVarP(&global.reverse, "reverse", "r", false, "reverse the order")
	f.BoolVarP(&global.fold, "ignore-case", "f", false, "ignore case")
	f.BoolVarP(&global.skipBlanks, "ignore-leading-blanks", "b", false, "ignore the blanks before a key")
	specs := f.StringArrayP("key", "k", nil, "sort by the fields in `KEY`, such as 2 or 3,3nr")
	separator := f.StringP("field-separator", "t", "", "the `CHARACTER` between fields")
	unique := f.BoolP("unique", "u", false, "print only the first of equal lines")
	stable := f.BoolP("stable", "s", false, "leave lines with equal keys in their order")
	output := f.StringP("output", "o", "/dev/stdout", "write to `FILE`")
	return func(r *run) error {
		if len(*separator) > 1 {
			return fmt.Errorf("multi-character tab %s", quote(*separator))
		}
		keys, err := parseSortKeys(*specs, global)
		if err != nil {
			return err
		}
		var lines []sortedLine
		report := func(name string, err error) { r.warn("cannot read: %s: %v", quoteIfNeeded(name), err) }
		for _, in := range r.inputs(report) {
			for text := range r.lines(in) {
				line := sortedLine{chomp(text), make([]string, len(keys))}
				for i, key := range keys {
					line.keys[i] = key.of(line.text, *separator)
				}
				lines = append(lines, line)
			}
		}
		if r.status != 0 {
			return nil
		}
		compare := func(a, b sortedLine) int {
			if r.stopped() {
				return 0
			}
			for i, key := range keys {
				if order := key.compare(a.keys[i], b.keys[i]); order != 0 {
					return order
				}
			}
			if *unique || *stable {
				return 0
			}
			return global.compare(a.text, b.text)
		}
		if *unique || *stable {
			slices.SortStableFunc(lines, compare)
		} else {
			slices.SortFunc(lines, compare)
		}
		if *unique {
			lines = slices.CompactFunc(lines, func(a, b sortedLine) bool { return compare(a, b) == 0 })
		}
		var sorted []byte
		for _, line := range lines {
			sorted = append(append(sorted, line.text...), '\n')
		}
		if err := r.save(*output, sorted, false); err != nil {
			return fmt.Errorf("open failed: %s: %w", quoteIfNeeded(*output), err)
		}
		return nil
	}
}

func (o ordering) compare(a, b string) int {
	if o.reverse {
		a, b = b, a
	}
	return strings.Compare(a, b)
}
