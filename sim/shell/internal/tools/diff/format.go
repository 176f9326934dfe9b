package diff

import (
	"fmt"
	"strconv"
	"strings"
)

// Report is two texts and their changes. Lines keep their newlines.
type Report struct {
	A, B    []string
	Changes []Change
	Color   bool
}

const (
	bold  = "1"
	red   = "31"
	green = "32"
	cyan  = "36"
)

func (r Report) write(out *strings.Builder, color, mark string, lines ...string) {
	for _, line := range lines {
		text, terminated := strings.CutSuffix(mark+line, "\n")
		if r.Color && color != "" {
			text = "\x1b[" + color + "m" + text + "\x1b[0m"
		}
		out.WriteString(text + "\n")
		if !terminated {
			out.WriteString("\\ No newline at end of file\n")
		}
	}
}

// Normal returns diff's default format.
func (r Report) Normal() string {
	span := func(from, to int) string {
		if to-from <= 1 {
			return strconv.Itoa(to)
		}
		return fmt.Sprintf("%d,%d", from+1, to)
	}
	var out strings.Builder
	for _, c := range r.Changes {
		verb := "c"
		if c.A == c.EndA {
			verb = "a"
		} else if c.B == c.EndB {
			verb = "d"
		}
		r.write(&out, cyan, "", span(c.A, c.EndA)+verb+span(c.B, c.EndB)+"\n")
		r.write(&out, red, "< ", r.A[c.A:c.EndA]...)
		if verb == "c" {
			out.WriteString("---\n")
		}
		r.write(&out, green, "> ", r.B[c.B:c.EndB]...)
	}
	return out.String()
}

// Unified returns the format of diff -u, with context lines around each change. It is empty if there are none.
func (r Report) Unified(labelA, labelB string, context int) string {
	span := func(from, to int) string {
		if to-from == 1 {
			return strconv.Itoa(to)
		}
		return fmt.Sprintf("%d,%d", min(from+1, to), to-from)
	}
	var out strings.Builder
	if len(r.Changes) > 0 {
		r.write(&out, bold, "", "--- "+labelA+"\n", "+++ "+labelB+"\n")
	}
	for rest := r.Changes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].A-rest[n-1].EndA <= 2*context {
			n++
		}
		first, last := rest[0], rest[n-1]
		before, after := min(context, first.A), min(context, len(r.A)-last.EndA)
		spanA := span(first.A-before, last.EndA+after)
		spanB := span(first.B-before, last.EndB+after)
		r.write(&out, cyan, "", "@@ -"+spanA+" +"+spanB+" @@\n")
		done := first.A - before
		for _, c := range rest[:n] {
			r.write(&out, "", " ", r.A[done:c.A]...)
			r.write(&out, red, "-", r.A[c.A:c.EndA]...)
			r.write(&out, green, "+", r.B[c.B:c.EndB]...)
			done = c.EndA
		}
		r.write(&out, "", " ", r.A[done:done+after]...)
		rest = rest[n:]
	}
	return out.String()
}
