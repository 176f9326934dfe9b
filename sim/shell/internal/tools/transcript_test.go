package tools_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

var (
	record = flag.Bool("record", false, "rewrite testdata/real with what bash and the tools on PATH print")
	update = flag.Bool("update", false, "rewrite testdata/lab with what these tools print")
)

// A transcript is a txtar archive. In its comment section, a line that starts with "$ " is a case, and runs
// in a new folder that holds the archive's files. The case is followed by its output ("| "), its errors ("! ")
// and its status ("? "), if that is not zero. A line that starts with "#" is a comment.

func TestToolsPrintWhatTheRealOnesDo(t *testing.T) {
	if *record {
		replay(t, "testdata/real", runOnHost, true)
	}
	replay(t, "testdata/real", runInLab, false)
}

func TestWhatOnlyTheLabDoes(t *testing.T) { replay(t, "testdata/lab", runInLab, *update) }

type result struct {
	stdout, stderr string
	status         int
}

func replay(t *testing.T, dir string, run func(*testing.T, []txtar.File, string) result, rewrite bool) {
	paths, _ := filepath.Glob(dir + "/*.txtar")
	if len(paths) == 0 {
		t.Fatalf("no transcripts in %s", dir)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var rewritten strings.Builder
			for _, entry := range entries(string(archive.Comment)) {
				line, want, _ := strings.Cut(entry, "\n")
				if script, isCase := strings.CutPrefix(line, "$ "); isCase {
					got := run(t, archive.Files, script).String()
					entry = line + "\n" + got
					if got != want && !rewrite {
						t.Errorf("%s\n%s", line, cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")))
					}
				}
				rewritten.WriteString(entry)
			}
			if rewrite {
				archive.Comment = []byte(rewritten.String())
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
		})
	}
}

// entries splits a transcript's comment section into comments and cases.
func entries(head string) (all []string) {
	for line := range strings.Lines(head) {
		if len(all) > 0 && strings.Contains("|!?", line[:1]) {
			all[len(all)-1] += line
		} else {
			all = append(all, line)
		}
	}
	return all
}

// String formats a result for a transcript. It quotes a line that has no newline, or that an editor might change.
func (r result) String() string {
	var text strings.Builder
	for i, stream := range []string{r.stdout, r.stderr} {
		for line := range strings.Lines(stream) {
			shown, terminated := strings.CutSuffix(line, "\n")
			plain := strings.NewReplacer(`\`, "", `"`, "", "\t", "").Replace(shown)
			if !terminated || strconv.Quote(plain) != `"`+plain+`"` || strings.TrimRight(shown, " \t") != shown {
				shown = "$" + strconv.Quote(line)
			}
			text.WriteString(strings.TrimSpace("|!"[i:i+1]+" "+shown) + "\n")
		}
	}
	if r.status != 0 {
		fmt.Fprintf(&text, "? %d\n", r.status)
	}
	return text.String()
}

func runOnHost(t *testing.T, files []txtar.File, script string) result {
	dir := t.TempDir()
	tree, err := txtar.FS(&txtar.Archive{Files: files})
	must(t, err)
	must(t, os.CopyFS(dir, tree))
	var stdout, stderr bytes.Buffer
	bash := exec.CommandContext(t.Context(), "bash", "-c", script)
	bash.Dir, bash.Stdout, bash.Stderr = dir, &stdout, &stderr
	bash.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH")}
	if err, exited := bash.Run(), new(exec.ExitError); !errors.As(err, &exited) {
		must(t, err)
	}
	return result{stdout.String(), stderr.String(), bash.ProcessState.ExitCode()}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
