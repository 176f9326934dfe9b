package tools

import (
	"math/big"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)$`)

func seq(f *pflag.FlagSet) action {
	separator := f.StringP("separator", "s", "\n", "the `TEXT` between numbers")
	padded := f.BoolP("equal-width", "w", false, "pad with zeros to one width")
	return func(r *run) error {
		if err := r.expect(1, 3); err != nil {
			return err
		}
		texts := []string{"1", "1", r.operands[len(r.operands)-1]}
		copy(texts, r.operands[:len(r.operands)-1])
		// Fractions are exact, so 0.1 three times reaches 0.3.
		var n, step, last big.Rat
		places, width := 0, 0
		for i, number := range []*big.Rat{&n, &step, &last} {
			if !decimal.MatchString(texts[i]) {
				return usageErrorf("invalid floating point argument: %s", quote(texts[i]))
			}
			number.SetString(texts[i])
			if _, fraction, _ := strings.Cut(texts[i], "."); number != &last {
				places = max(places, len(fraction))
			}
		}
		if step.Sign() == 0 {
			return usageErrorf("invalid Zero increment value: %s", quote(texts[1]))
		}
		if *padded {
			width = max(len(n.FloatString(places)), len(last.FloatString(places)), len(texts[0]), len(texts[2]))
		}
		before, end := "", ""
		for ; n.Cmp(&last) != step.Sign() && !r.stopped(); n.Add(&n, &step) {
			text := n.FloatString(places)
			sign := strings.Count(text, "-")
			r.print(before, text[:sign], strings.Repeat("0", max(width-len(text), 0)), text[sign:])
			before, end = *separator, "\n"
		}
		r.print(end)
		return nil
	}
}
