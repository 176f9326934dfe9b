package awk

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A value is text, a number, or both: input that looks like a number compares as one.
// The zero value is an unset variable, which is both "" and 0.
type value struct {
	s                    string
	n                    float64
	onlyText, onlyNumber bool
}

func text(s string) value    { return value{s: s, onlyText: true} }
func number(n float64) value { return value{n: n, onlyNumber: true} }

func boolean(b bool) value {
	if b {
		return number(1)
	}
	return number(0)
}

var leadingNumber = regexp.MustCompile(`^[ \t]*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?[ \t]*`)

func input(s string) value {
	if s == "" || len(leadingNumber.FindString(s)) < len(s) {
		return text(s)
	}
	return value{s: s, n: text(s).number()}
}

func (v value) number() float64 {
	if !v.onlyText {
		return v.n
	}
	n, _ := strconv.ParseFloat(strings.TrimSpace(leadingNumber.FindString(v.s)), 64)
	return n
}

func (v value) String() string {
	switch {
	case !v.onlyNumber:
		return v.s
	case v.n == math.Trunc(v.n):
		return strconv.FormatFloat(v.n+0, 'f', 0, 64)
	}
	return strconv.FormatFloat(v.n, 'g', 6, 64)
}

func (v value) isTrue() bool { return v.onlyText && v.s != "" || v.n != 0 }

func compare(a, b value) int {
	if a.onlyText || b.onlyText {
		return strings.Compare(a.String(), b.String())
	}
	return cmp.Compare(a.n, b.n)
}
