package shell_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"oplab/internal/terminal/console"
)

func TestAMultilineCommandIsIncompleteUntilItsLastRow(t *testing.T) {
	tab := newEnvironment(t, workers).Open()
	for text, want := range map[string]string{
		"cat <<EOF\n$((1+1))\nEOF\n":                         "2\n",
		"cat <<'EOF'\n$a\n\nEOF\n":                           "$a\n\n",
		"cat <<\"EOF\" | tr a b\n$a\nEOF\n":                  "$b\n",
		"cat > f <<-\\EOF && cat f\n\t$a\n\tEOF\n":           "$a\n",
		"echo \"$(cat <<'EOF'\n$a\nEOF\n)\"\n":               "$a\n",
		"echo a |\ntr a b &&\necho \\\nc 'd\ne'\n":           "b\nc d\ne\n",
		"f() {\nif true\nthen echo a\nfi\n}; f\n":            "a\n",
		"case a in\na) echo `\necho b`;;\nesac\n":            "b\n",
		"a=(\nb\n); while false\ndo :\ndone; echo ${a[0]}\n": "b\n",
	} {
		typed := ""
		for row := range strings.Lines(text) {
			typed += row
			if typed == text {
				break
			}
			line := console.Line{Text: typed, Typed: true, Stdout: io.Discard, Stderr: io.Discard}
			if _, err := tab.Run(t.Context(), line); !errors.Is(err, console.ErrIncomplete) {
				t.Errorf("%q was taken for a whole command", typed)
			}
		}
		if got := run(t, tab, text); got != want {
			t.Errorf("%q printed %q, want %q", text, got, want)
		}
	}
}

func TestAToolThatIsGivenKSaysThatItIsAnAlias(t *testing.T) {
	if got := run(
		t,
		newEnvironment(t, workers).Open(),
		"timeout 5 k get pods",
	); !strings.Contains(
		got,
		"it is an alias",
	) {
		t.Errorf("got %q", got)
	}
}
