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

// maxFetched is how many fetched addresses are recorded with each new object.
const maxFetched = 4

// beginStatement records that a script, or a text of several lines, has reached its next statement.
func (l *Line) beginStatement(statement string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.statement = statement
	l.command = nil
}

// currentCommand returns the command that is recorded as the cause of the running program's writes.
func (l *Line) currentCommand(program string, now time.Time) *object.Command {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.command == nil || l.command.Program != program {
		text := cmp.Or(l.Hooks.Shown, l.statement, l.Text)
		text = strings.TrimSpace(strings.ReplaceAll(text, "\\\n", ""))
		firstLine, _, _ := strings.Cut(text, "\n")
		l.command = &object.Command{
			By:        cmp.Or(l.Hooks.By, object.Learner),
			Statement: strings.Clone(words.Cut(firstLine, link.MaxCommand)),
			Program:   program,
			At:        now,
		}
	}
	return l.command
}

// fetch reads an address of the offline web. It records the address for the objects that the line creates afterwards.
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
