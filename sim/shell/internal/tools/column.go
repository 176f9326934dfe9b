package tools

import (
	"errors"
	"strings"
	"unicode"

	"github.com/spf13/pflag"
	"golang.org/x/text/width"
)

func column(f *pflag.FlagSet) action {
	table := f.BoolP("table", "t", false, "make a table")
	separators := f.StringP("separator", "s", "", "the `CHARACTERS` between cells, instead of blanks")
	outputSeparator := f.StringP("output-separator", "o", "  ", "the `TEXT` to print between columns")
	headings := f.StringP("table-columns", "N", "", "print `NAMES`, split at commas, as a heading")
	return func(r *run) error {
		if !*table {
			return errors.New("only column -t is supported in this lab")
		}
		var rows [][]string
		var widths []int
		add := func(cells []string) {
			for i, cell := range cells {
				if i == len(widths) {
					widths = append(widths, 0)
				}
				widths[i] = max(widths[i], textWidth(cell))
			}
			rows = append(rows, cells)
		}
		if *headings != "" {
			add(strings.Split(*headings, ","))
		}
		for line := range r.allLines(r.cannotRead) {
			if strings.TrimSpace(line) != "" {
				add(splitCells(chomp(line), *separators))
			}
		}
		for _, cells := range rows {
			if r.stopped() {
				break
			}
			cells = append(cells, make([]string, len(widths)-len(cells))...)
			last := len(cells) - 1
			for i, cell := range cells[:last] {
				r.print(cell, strings.Repeat(" ", widths[i]-textWidth(cell)), *outputSeparator)
			}
			r.print(cells[last], "\n")
		}
		return nil
	}
}

func splitCells(line, separators string) []string {
	if separators == "" {
		return strings.Fields(line)
	}
	for _, separator := range separators {
		line = strings.ReplaceAll(line, string(separator), "\n")
	}
	return strings.Split(line, "\n")
}

// textWidth returns how many of a terminal's columns text takes.
func textWidth(text string) (columns int) {
	for _, c := range text {
		if kind := width.LookupRune(c).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns += 2
		} else if !unicode.Is(unicode.Mn, c) {
			columns++
		}
	}
	return columns
}
