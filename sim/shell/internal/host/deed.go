package host

import (
	"cmp"
	"strings"
	"time"

	"oplab/internal/object"
	"oplab/internal/words"
	"oplab/sim/shell/internal/link"
)

// begin notes that a script has come to its next statement.
func (l *Line) begin(statement string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.statement, l.deed = statement, nil
}

// currentDeed returns what the writes of the running command are put down to.
func (l *Line) currentDeed(program string, now time.Time) *object.Deed {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.deed == nil || l.deed.Program != program {
		first, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(cmp.Or(l.Hooks.Shown, l.statement, l.Text), "\\\n", "")), "\n")
		l.deed = &object.Deed{By: cmp.Or(l.Hooks.By, object.Learner), Command: strings.Clone(words.Cut(first, link.MaxCommand)), Program: program, At: now}
	}
	return l.deed
}
