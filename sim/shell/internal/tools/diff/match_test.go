package diff

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestChangesRebuildTheNewTextAndAreFewest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := func(most int) []string {
		text := make([]string, random.IntN(most))
		for i := range text {
			text[i] = string(rune('a' + random.IntN(4)))
		}
		return text
	}
	for round := range 2000 {
		most := 14
		if round%400 == 0 {
			most = 8 * searchDepth
		}
		a, b := lines(most), lines(most)
		var rebuilt []string
		done, edits := 0, 0
		for _, c := range Compare(a, b) {
			rebuilt = slices.Concat(rebuilt, a[done:c.A], b[c.B:c.EndB])
			done, edits = c.EndA, edits+c.EndA-c.A+c.EndB-c.B
		}
		if rebuilt = append(rebuilt, a[done:]...); !slices.Equal(rebuilt, b) {
			t.Fatalf("%q became %q, not %q", a, rebuilt, b)
		}
		if fewest := len(a) + len(b) - 2*longestCommon(a, b); fewest <= searchDepth && edits != fewest {
			t.Fatalf("%q to %q took %d edits, not %d", a, b, edits, fewest)
		}
	}
}

func longestCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, line := range a {
		above := slices.Clone(row)
		for j := range b {
			if row[j+1] = max(row[j], above[j+1]); line == b[j] {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}
