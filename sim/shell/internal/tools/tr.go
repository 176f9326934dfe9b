package tools

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/posix"
)

// A translation holds what tr does with each byte.
type translation struct {
	to                [256]byte
	deleted, squeezed [256]bool
}

func tr(f *pflag.FlagSet) action {
	complement := f.BoolP("complement", "c", false, "use all that is not in SET1")
	remove := f.BoolP("delete", "d", false, "delete the characters of SET1")
	squeeze := f.BoolP("squeeze-repeats", "s", false, "print a run of a character of the last set as one")
	return func(r *run) error {
		least, most := 2, 2
		if *remove != *squeeze {
			least = 1
		}
		if *remove && !*squeeze {
			most = 1
		}
		if err := r.expect(least, most); err != nil {
			return err
		}
		t, err := newTranslation(r.operands, *complement, *remove, *squeeze)
		if err != nil {
			return err
		}
		in, _ := r.open("-")
		previous := -1
		for chunk := range r.chunks(in) {
			kept := chunk[:0]
			for _, c := range chunk {
				if to := t.to[c]; !t.deleted[c] && (!t.squeezed[to] || int(to) != previous) {
					kept = append(kept, to)
					previous = int(to)
				}
			}
			r.print(string(kept))
		}
		return nil
	}
}

func newTranslation(operands []string, complement, remove, squeeze bool) (*translation, error) {
	sets := make([][]byte, len(operands))
	for i, operand := range operands {
		var err error
		if sets[i], err = expandSet(operand); err != nil {
			return nil, err
		}
	}
	if listed := sets[0]; complement {
		sets[0] = bytesWhere(func(c byte) bool { return !slices.Contains(listed, c) })
	}
	var t translation
	copy(t.to[:], bytesWhere(func(byte) bool { return true }))
	last := sets[len(sets)-1]
	for i, c := range sets[0] {
		switch {
		case remove:
			t.deleted[c] = true
		case len(last) == 0:
			return nil, errors.New("when not truncating set1, string2 must be non-empty")
		case len(sets) == 2:
			t.to[c] = last[min(i, len(last)-1)]
		}
	}
	for _, c := range last {
		t.squeezed[c] = squeeze
	}
	return &t, nil
}

func bytesWhere(keep func(byte) bool) (set []byte) {
	for c := range 256 {
		if keep(byte(c)) {
			set = append(set, byte(c))
		}
	}
	return set
}

var (
	namedClass = regexp.MustCompile(`^\[:(\w+):\]`)
	repeatForm = regexp.MustCompile(`^\[(=.=|\\?.\*\d*)\]`)
)

// expandSet returns the bytes of a set, with its ranges, classes and escapes expanded.
func expandSet(text string) (set []byte, _ error) {
	for text != "" {
		if class := namedClass.FindStringSubmatch(text); class != nil {
			members, err := regexp.Compile("[" + class[0] + "]")
			if err != nil {
				return nil, fmt.Errorf("invalid character class '%s'", class[1])
			}
			set = append(set, bytesWhere(func(c byte) bool { return members.Match([]byte{c}) })...)
			text = text[len(class[0]):]
			continue
		}
		if form := repeatForm.FindString(text); form != "" {
			return nil, fmt.Errorf("%s is not supported in this lab; list the characters", quote(form))
		}
		first, rest := posix.NextByte(text)
		last := first
		if len(rest) > 1 && rest[0] == '-' {
			last, rest = posix.NextByte(rest[1:])
		}
		if last < first {
			span := quote(text[:len(text)-len(rest)])
			return nil, fmt.Errorf("range-endpoints of %s are in reverse collating sequence order", span)
		}
		for c := int(first); c <= int(last); c++ {
			set = append(set, byte(c))
		}
		text = rest
	}
	return set, nil
}
