// Package diff finds the lines that differ between two texts, and prints them as GNU diff does.
package diff

import "slices"

// A Change replaces the old lines from A up to EndA with the new ones from B up to EndB.
type Change struct{ A, EndA, B, EndB int }

// searchDepth limits how many edits one search looks ahead, so that the cost is linear in the length of the
// texts. With more edits than this, the result is still correct, but may not be the shortest.
const searchDepth = 512

// Compare returns the changes that turn a into b, in order.
func Compare(a, b []string) (changes []Change) {
	ids := map[string]int{}
	old, updated := newSide(a, ids), newSide(b, ids)
	x, y := old.sharedWith(updated, len(ids)), updated.sharedWith(old, len(ids))
	for len(x) > 0 && len(y) > 0 {
		usedX, usedY := match(old, updated, x, y)
		x, y = x[usedX:], y[usedY:]
	}
	old.slide(updated)
	updated.slide(old)
	for i, j := 0, 0; i < len(a) || j < len(b); i, j = i+1, j+1 {
		change := Change{i, old.runEnd(i), j, updated.runEnd(j)}
		if change.EndA > i || change.EndB > j {
			changes = append(changes, change)
		}
		i, j = change.EndA, change.EndB
	}
	return changes
}

// A side is a text with a number for each distinct line. A line is changed until it is matched.
type side struct {
	lines   []int
	changed []bool
}

func newSide(lines []string, ids map[string]int) side {
	s := side{make([]int, len(lines)), slices.Repeat([]bool{true}, len(lines))}
	for i, line := range lines {
		id, known := ids[line]
		if !known {
			id = len(ids)
			ids[line] = id
		}
		s.lines[i] = id
	}
	return s
}

// sharedWith returns the indexes of the lines that the other side also has. Only those lines can match.
func (s side) sharedWith(other side, distinct int) (indexes []int) {
	present := make([]bool, distinct)
	for _, id := range other.lines {
		present[id] = true
	}
	for i, id := range s.lines {
		if present[id] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (s side) runEnd(i int) int {
	for i < len(s.lines) && s.changed[i] {
		i++
	}
	return i
}

// match is Myers' search for the fewest edits, over the lines at xs and ys. It marks the matches
// on the path that gets furthest within searchDepth, and returns how many lines that path covers.
func match(a, b side, xs, ys []int) (usedX, usedY int) {
	// reach[d][i] is how far along xs a path gets with d edits, of which i are deletions.
	var reach [][]int
	start := func(d, i int) (x, previous int) {
		switch {
		case d == 0:
			return 0, 0
		case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
			return reach[d-1][i], i
		}
		return reach[d-1][i-1] + 1, i - 1
	}
	var edits, deletions int
	for d := 0; d <= searchDepth && usedX+usedY < len(xs)+len(ys); d++ {
		row := make([]int, d+1)
		for i := range row {
			x, _ := start(d, i)
			y := x + d - 2*i
			for x < len(xs) && y < len(ys) && a.lines[xs[x]] == b.lines[ys[y]] {
				x, y = x+1, y+1
			}
			row[i] = x
			if x <= len(xs) && y <= len(ys) && x+y > usedX+usedY {
				usedX, usedY = x, y
				edits, deletions = d, i
			}
		}
		reach = append(reach, row)
	}
	for d, i := edits, deletions; d >= 0; d-- {
		x, previous := start(d, i)
		for ; x < reach[d][i]; x++ {
			a.changed[xs[x]], b.changed[ys[x+d-2*i]] = false, false
		}
		i = previous
	}
	return usedX, usedY
}

// slide chooses the position of each run of changes that would be equally valid some lines higher or lower.
// It merges runs where it can. It then puts each run opposite a change on the other side, or else as low as possible.
func (s side) slide(other side) {
	// faces[k] says whether the other side has a change after k matched lines.
	var faces []bool
	for j := 0; j <= len(other.lines); j = other.runEnd(j) + 1 {
		faces = append(faces, other.runEnd(j) > j)
	}
	for start, matched := 0, 0; start < len(s.lines); start, matched = start+1, matched+1 {
		end, facing := s.runEnd(start), -1
		up := func() {
			start, end, matched = start-1, end-1, matched-1
			s.changed[start], s.changed[end] = true, false
		}
		for size := 0; size != end-start; {
			for size = end - start; start > 0 && s.lines[start-1] == s.lines[end-1]; {
				for up(); start > 0 && s.changed[start-1]; {
					start--
				}
			}
			for facing = -1; ; start, end, matched = start+1, s.runEnd(end), matched+1 {
				if faces[matched] {
					facing = end
				}
				if end == len(s.lines) || s.lines[start] != s.lines[end] {
					break
				}
				s.changed[start], s.changed[end] = false, true
			}
		}
		for facing >= 0 && end > facing {
			up()
		}
		start = end
	}
}
