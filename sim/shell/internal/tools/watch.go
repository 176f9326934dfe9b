package tools

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"
)

const (
	clearScreen     = "\x1b[H\x1b[2J"
	clearScrollback = "\x1b[3J"
)

func clearTool(*pflag.FlagSet) action {
	return func(r *run) error {
		if err := r.expect(0, 0); err != nil {
			return err
		}
		r.print(clearScreen, clearScrollback)
		return nil
	}
}

func watch(f *pflag.FlagSet) action {
	const shortest = 100 * time.Millisecond
	every := f.StringP("interval", "n", "2", "wait `SECONDS` between runs")
	untitled := f.BoolP("no-title", "t", false, "leave out the heading")
	highlight := f.BoolP("differences", "d", false, "highlight what has changed")
	untilChange := f.BoolP("chgexit", "g", false, "stop when the output changes")
	direct := f.BoolP("exec", "x", false, "run the words as they are, not as shell text")
	return func(r *run) error {
		interval, err := parseInterval(*every)
		if err == nil {
			err = r.expect(1, many)
		}
		interval = max(interval, shortest)
		text := strings.Join(r.operands, " ")
		script, args := text, []string(nil)
		if *direct {
			script, args = `"$@"`, r.operands
		}
		for previous, first := "", true; err == nil; first = false {
			frame := capture(r, script, args)
			changed := !first && frame != previous
			if r.Columns > 0 {
				r.print(clearScreen)
			}
			if !*untitled {
				title := fmt.Sprintf("Every %.1fs: %s", interval.Seconds(), label(text))
				now := r.Clock.Now().UTC().Format(time.ANSIC)
				r.print(title, strings.Repeat(" ", max(r.Columns-textWidth(title)-len(now), 2)), now, "\n\n")
			}
			if changed && *highlight && r.Columns > 0 {
				r.print(markChanges(previous, frame))
			} else {
				r.print(frame)
			}
			if changed && *untilChange {
				break
			}
			previous = frame
			err = r.sleep(interval)
		}
		return err
	}
}

// capture returns all that a script prints. The commands of a pipeline may write at the same time.
func capture(r *run, script string, args []string) string {
	var mu sync.Mutex
	var text strings.Builder
	out := writerFunc(func(p []byte) (int, error) {
		mu.Lock()
		defer mu.Unlock()
		return text.Write(p)
	})
	r.Shell(r.ctx, script, args, strings.NewReader(""), out, out)
	mu.Lock()
	defer mu.Unlock()
	return text.String()
}

// markChanges shows in reverse video each character that differs from the character at the same position in before.
func markChanges(before, after string) string {
	var marked strings.Builder
	for line := range strings.Lines(after) {
		var oldLine string
		oldLine, before, _ = strings.Cut(before, "\n")
		old := []rune(oldLine)
		for i, c := range []rune(line) {
			marked.WriteString(paint(c != '\n' && (i >= len(old) || old[i] != c), "7", string(c)))
		}
	}
	return marked.String()
}
