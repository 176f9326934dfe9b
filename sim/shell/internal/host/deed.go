package host

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/text/words"
	"oplab/sim/internal/operators"
	"oplab/sim/shell/internal/link"
)

// maxFetched is how many addresses each new object remembers.
const maxFetched = 4

// begin notes that a script has come to its next statement.
func (l *Line) begin(statement string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.statement, l.deed = statement, nil
}

// currentDeed returns what the writes of the running command are put down to.
func (l *Line) currentDeed(program string, now time.Time) *object.Command {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.deed == nil || l.deed.Program != program {
		first, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(cmp.Or(l.Hooks.Shown, l.statement, l.Text), "\\\n", "")), "\n")
		l.deed = &object.Command{By: cmp.Or(l.Hooks.By, object.Learner), Statement: strings.Clone(words.Cut(first, link.MaxCommand)), Program: program, At: now}
	}
	return l.deed
}

// fetch reads an address of the offline web, and remembers it for the objects that the line goes on to create.
func (l *Line) fetch(address string) ([]byte, error) {
	data, err := operators.Fetch(address, l.outside())
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil && !slices.Contains(l.fetched, address) {
		latest := l.fetched[max(0, len(l.fetched)+1-maxFetched):]
		l.fetched = append(slices.Clip(latest), address)
	}
	return data, err
}

func (l *Line) fetchedSoFar() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fetched
}
