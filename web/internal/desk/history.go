package desk

import "slices"

// Limits on what the Up key and Ctrl-R can bring back: how many lines, and how long each may be in bytes.
const maxHistory, maxRemembered = 200, 16 << 10

// history is a terminal's latest commands, oldest first.
type history struct {
	lines []string
	// count is how many there have been.
	count int
	// bytes is the size of those that are kept.
	bytes int
}

func (h *history) add(line string) {
	if len(line) > maxRemembered || len(h.lines) > 0 && h.lines[len(h.lines)-1] == line {
		return
	}
	if len(h.lines) == maxHistory {
		h.bytes -= len(h.lines[0])
		h.lines = slices.Delete(h.lines, 0, 1)
	}
	h.lines = append(h.lines, line)
	h.bytes += len(line)
	h.count++
}

// since returns the lines after the first count.
func (h *history) since(count int) []string {
	return slices.Clone(h.lines[max(0, len(h.lines)-(h.count-count)):])
}
