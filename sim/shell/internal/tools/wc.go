package tools

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"
)

// A tally counts lines, words, characters and bytes, in the order that wc prints them.
type tally [4]int

func wc(f *pflag.FlagSet) action {
	var wanted [4]bool
	f.BoolVarP(&wanted[0], "lines", "l", false, "count newlines")
	f.BoolVarP(&wanted[1], "words", "w", false, "count words")
	f.BoolVarP(&wanted[2], "chars", "m", false, "count characters")
	f.BoolVarP(&wanted[3], "bytes", "c", false, "count bytes")
	return func(r *run) error {
		if f.NFlag() == 0 {
			wanted = [4]bool{true, true, false, true}
		}
		width := 1
		if f.NFlag() != 1 || len(r.operands) > 1 {
			width = countWidth(r)
		}
		report := func(counts tally, name string) {
			var cells []string
			for i, n := range counts {
				if wanted[i] {
					cells = append(cells, fmt.Sprintf("%*d", width, n))
				}
			}
			if len(r.operands) > 0 {
				cells = append(cells, label(name))
			}
			r.print(strings.Join(cells, " "), "\n")
		}
		var total tally
		for name, in := range r.inputs(r.cannotRead) {
			counts := count(r, in)
			report(counts, name)
			for i, n := range counts {
				total[i] += n
			}
		}
		if len(r.operands) > 1 {
			report(total, "total")
		}
		return nil
	}
}

func count(r *run, in *bufio.Reader) (counts tally) {
	for line := range r.lines(in) {
		counts[0] += len(line) - len(chomp(line))
		for range strings.FieldsSeq(line) {
			counts[1]++
		}
		counts[2] += utf8.RuneCountInString(line)
		counts[3] += len(line)
	}
	return counts
}

// countWidth returns the width of a column. It fits the files' total size, and is at least 7 for the standard input.
func countWidth(r *run) int {
	size := 0
	if slices.ContainsFunc(r.sources(), isStdin) {
		size = 1_000_000
	}
	for _, name := range r.operands {
		if entry, err := r.Files.Stat(name); err == nil {
			size += entry.Size
		}
	}
	return len(strconv.Itoa(size))
}
