package tools

import (
	"strings"

	"github.com/spf13/pflag"
)

type catOptions struct {
	number, numberNonBlank, squeeze, ends, tabs, controls bool
}

func cat(f *pflag.FlagSet) action {
	var o catOptions
	f.BoolVarP(&o.number, "number", "n", false, "number the lines")
	f.BoolVarP(&o.numberNonBlank, "number-nonblank", "b", false, "number the lines that are not empty")
	f.BoolVarP(&o.squeeze, "squeeze-blank", "s", false, "print a run of empty lines as one")
	f.BoolVarP(&o.ends, "show-ends", "E", false, "mark the end of each line with $")
	f.BoolVarP(&o.tabs, "show-tabs", "T", false, "show a tab as ^I")
	f.BoolVarP(&o.controls, "show-nonprinting", "v", false, "show other unprintable bytes with ^ and M-")
	all := f.BoolP("show-all", "A", false, "the same as -vET")
	ends := f.BoolP("show-nonprinting-ends", "e", false, "the same as -vE")
	tabs := f.BoolP("show-nonprinting-tabs", "t", false, "the same as -vT")
	return func(r *run) error {
		o.ends = o.ends || *all || *ends
		o.tabs = o.tabs || *all || *tabs
		o.controls = o.controls || *all || *ends || *tabs
		return o.run(r)
	}
}

func less(f *pflag.FlagSet) action {
	var o catOptions
	f.BoolVarP(&o.number, "LINE-NUMBERS", "N", false, "number the lines")
	f.BoolP("RAW-CONTROL-CHARS", "R", false, "show colours, as is always done")
	return func(r *run) error { return o.run(r) }
}

func (o catOptions) run(r *run) error {
	var number, blanks int
	atStart := true
	for _, in := range r.inputs(r.cannotRead) {
		if o == (catOptions{}) {
			for chunk := range r.chunks(in) {
				r.print(string(chunk))
			}
			continue
		}
		for line := range r.lines(in) {
			blanks++
			if line != "\n" || !atStart {
				blanks = 0
			}
			if o.squeeze && blanks > 1 {
				continue
			}
			if atStart && (o.numberNonBlank && blanks == 0 || o.number && !o.numberNonBlank) {
				number++
				r.printf("%6d\t", number)
			}
			r.print(o.show(line))
			atStart = strings.HasSuffix(line, "\n")
		}
	}
	return nil
}

func (o catOptions) show(line string) string {
	var shown strings.Builder
	for i, c := range []byte(line) {
		visible := o.controls && c != '\t' && c != '\n' || o.tabs && c == '\t' || o.ends && line[i:] == "\r\n"
		if c == '\n' && o.ends {
			shown.WriteByte('$')
		}
		if visible && c >= 0x80 {
			shown.WriteString("M-")
			c -= 0x80
		}
		if visible && (c < ' ' || c == 0x7f) {
			shown.WriteByte('^')
			c ^= 0x40
		}
		shown.WriteByte(c)
	}
	return shown.String()
}
