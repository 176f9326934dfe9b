package tools

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// A span is a range of positions, counted from 1, that includes both ends.
type span struct{ first, last int }

func cut(f *pflag.FlagSet) action {
	fields := f.StringP("fields", "f", "", "print the fields in `LIST`, such as 1,3-5,7-")
	characters := f.StringP("characters", "c", "", "print the characters in `LIST`")
	bytes := f.StringP("bytes", "b", "", "print the bytes in `LIST`")
	delimiter := f.StringP("delimiter", "d", "\t", "the `CHARACTER` between fields")
	joiner := f.String("output-delimiter", "", "the `TEXT` to print between fields")
	onlyDelimited := f.BoolP("only-delimited", "s", false, "skip the lines that have no delimiter")
	complement := f.Bool("complement", false, "print all that is not in the list")
	return func(r *run) error {
		list := cmp.Or(*fields, *characters, *bytes)
		switch {
		case list == "":
			return usageErrorf("you must specify a list of bytes, characters, or fields")
		case list != *fields+*characters+*bytes:
			return usageErrorf("only one list may be specified")
		case len(*delimiter) > 1:
			return usageErrorf("the delimiter must be a single character")
		case *fields == "" && (f.Changed("delimiter") || f.Changed("output-delimiter") || *onlyDelimited):
			return usageErrorf("an input delimiter may be specified only when operating on fields")
		}
		spans, err := parseSpans(list)
		if err != nil {
			return err
		}
		split := eachByte
		if *fields != "" {
			*delimiter = cmp.Or(*delimiter, "\x00")
			*joiner = cmp.Or(*joiner, *delimiter)
			split = func(line string) iter.Seq[string] { return strings.SplitSeq(line, *delimiter) }
		} else if *characters != "" {
			split = func(line string) iter.Seq[string] { return strings.SplitSeq(line, "") }
		}
		for _, in := range r.inputs(r.cannotRead) {
			for line := range r.lines(in) {
				if line = chomp(line); *fields == "" || strings.Contains(line, *delimiter) {
					printSpans(r, split(line), spans, *complement, *joiner)
				} else if !*onlyDelimited {
					r.print(line, "\n")
				}
			}
		}
		return nil
	}
}

func eachByte(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(line) && yield(line[i:i+1]); {
			i++
		}
	}
}

func printSpans(r *run, parts iter.Seq[string], spans []span, complement bool, joiner string) {
	position, before := 0, ""
	for part := range parts {
		for position++; len(spans) > 0 && spans[0].last < position; {
			spans = spans[1:]
		}
		if listed := len(spans) > 0 && spans[0].first <= position; listed != complement {
			r.print(before, part)
			before = joiner
		}
	}
	r.print("\n")
}

// parseSpans sorts its result by first position.
func parseSpans(list string) (spans []span, _ error) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(cmp.Or(from, "1"))
		last, lastErr := strconv.Atoi(cmp.Or(to, strconv.Itoa(many)))
		switch {
		case firstErr != nil || lastErr != nil || from+to == "":
			return nil, usageErrorf("invalid field value %s", quote(item))
		case first == 0:
			return nil, usageErrorf("fields are numbered from 1")
		case last < first:
			return nil, usageErrorf("invalid decreasing range")
		}
		spans = append(spans, span{first, last})
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	return spans, nil
}
