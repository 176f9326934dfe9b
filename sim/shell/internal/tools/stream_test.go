package tools_test

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/tools"
)

// filters holds command lines that copy the input line "1" to their output.
var filters = [][]string{
	{"cat"}, {"cat", "-s"}, {"grep", "1"}, {"sed", "s/x/y/"}, {"sed", "-n", "1,$p"}, {"awk", "{print $1}"},
	{"cut", "-f1"}, {"tr", "a", "b"}, {"head", "-1000000000"}, {"tail", "-n+1"}, {"uniq"}, {"tee"},
	{"jq", "."}, {"envsubst"},
}

// In a synctest bubble, a tool that delays its output or ignores cancellation makes the test fail with a deadlock.
func TestFiltersPassOnEachLineAndStopWhenCancelled(t *testing.T) {
	for _, args := range filters {
		t.Run(strings.Join(args, " "), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				stdin, typing := io.Pipe()
				screen, stdout := io.Pipe()
				var stderr strings.Builder
				c, status := newLab().call(args...), make(chan int)
				c.Stdin, c.Stdout, c.Stderr = stdin, stdout, &stderr
				go func() { status <- tools.All[c.Name].Run(ctx, c) }()
				_, err := io.WriteString(typing, "1\n")
				must(t, err)
				line, _ := bufio.NewReader(screen).ReadString('\n')
				cancel()
				if got := <-status; line != "1\n" || got != 130 || stderr.Len() > 0 {
					t.Errorf("printed %q and %q, with status %d", line, stderr.String(), got)
				}
				must(t, typing.Close())
			})
		})
	}
}

// A counter is an endless input, in which no line repeats the one before.
type counter struct{}

func (counter) Read(p []byte) (int, error) { return copy(p, "1\n10\n"), nil }

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestToolsStopQuietlyOnABrokenPipe(t *testing.T) {
	endless := [][]string{
		{"seq", "1000000000000"}, {"jq", "-n", "repeat(1)"}, {"sed", ":a;p;ba"}, {"watch", "date"},
		{"yq", "-n", "repeat(1)"},
	}
	for _, args := range slices.Concat(filters, endless) {
		var stderr strings.Builder
		c := newLab().call(args...)
		c.Stdin, c.Stdout, c.Stderr = counter{}, failingWriter{io.ErrClosedPipe}, &stderr
		if status := tools.All[c.Name].Run(t.Context(), c); status != 141 || stderr.Len() > 0 {
			t.Errorf("%q said %q, with status %d", args, stderr.String(), status)
		}
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	var stderr strings.Builder
	c := newLab().call("seq", "3")
	c.Stdout, c.Stderr = failingWriter{memfs.ErrFull}, &stderr
	if status := tools.All["seq"].Run(t.Context(), c); status != 1 || !strings.Contains(stderr.String(), "16 MiB") {
		t.Errorf("said %q, with status %d", stderr.String(), status)
	}
}

func TestACancelledEditLeavesTheFileAlone(t *testing.T) {
	l := newLab()
	must(t, l.files.WriteFile("f", []byte("b\na\n")))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	tools.All["sed"].Run(ctx, l.call("sed", "-i", "1d", "f"))
	tools.All["sort"].Run(ctx, l.call("sort", "-o", "f", "f"))
	if data, _ := l.files.ReadFile("f"); string(data) != "b\na\n" {
		t.Errorf("the file holds %q", data)
	}
}

func TestAVeryLongLinePassesWhole(t *testing.T) {
	line := `"` + strings.Repeat("1", 1<<20) + "\"\n"
	for _, args := range append(filters, []string{"sort"}, []string{"tail"}, []string{"column", "-t"}) {
		var stdout strings.Builder
		c := newLab().call(args...)
		c.Stdin, c.Stdout = strings.NewReader(line), &stdout
		if status := tools.All[c.Name].Run(t.Context(), c); status != 0 || stdout.String() != line {
			t.Errorf("%q printed %d of %d bytes, with status %d", args, stdout.Len(), len(line), status)
		}
	}
}
