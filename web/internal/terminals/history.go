package terminals

import "slices"

const (
	// maxHistory is how many lines the Up key and Ctrl-R can bring back.
	maxHistory = 200
	// maxHistoryLine is the size in bytes of the longest line that the history keeps.
	maxHistoryLine = 16 << 10
)

// history is a terminal's latest commands, oldest first.
type history struct {
	lines []string
	// count is how many lines have ever been added, including lines that are no longer kept.
	count int
	// bytes is the total size of the lines that are kept.
	bytes int
}

// add appends a line, unless the line is too long or repeats the previous line.
func (h *history) add(line string) {
	isRepeat := len(h.lines) > 0 && h.lines[len(h.lines)-1] == line
	if isRepeat || len(line) > maxHistoryLine {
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

// since returns the lines that were added after the first count lines, as far as they are still kept.
func (h *history) since(count int) []string {
	return slices.Clone(h.lines[max(0, len(h.lines)-(h.count-count)):])
}
