package shell_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"oplab/sim"
	"oplab/sim/shell"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata with what the simulator prints")

var newCluster = sim.New(sim.Options{Seed: 1, Start: time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)}).Snapshot()

// A transcript is a txtar archive. Its head is a description, then commands: a line that starts
// with "$ ", what it printed on both streams, and "[N]" if it exited with N. Each has its own cluster.
func TestTranscripts(t *testing.T) {
	eachTranscript(t, "testdata", func(t *testing.T, path string, archive *txtar.Archive) {
		got := replay(t, archive)
		if *update {
			archive.Comment = []byte(got)
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(string(archive.Comment), got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	})
}

// Ages and column widths differ from run to run on a real cluster.
var unstable = regexp.MustCompile(`(?m) {2,}(\d+[ms])*( {2,}|$)| {2,}`)

// The transcripts in testdata/recorded hold what a real control plane printed, so -update leaves them alone.
func TestRecordingsOfARealCluster(t *testing.T) {
	eachTranscript(t, "testdata/recorded", func(t *testing.T, _ string, archive *txtar.Archive) {
		want, got := unstable.ReplaceAllString(string(archive.Comment), "  "), unstable.ReplaceAllString(replay(t, archive), "  ")
		if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
			t.Errorf("-real +ours:\n%s", diff)
		}
	})
}

func eachTranscript(t *testing.T, dir string, check func(t *testing.T, path string, archive *txtar.Archive)) {
	paths, err := filepath.Glob(dir + "/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts in %s: %v", dir, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			check(t, path, archive)
		})
	}
}

func replay(t *testing.T, archive *txtar.Archive) string {
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	sh := shell.New(newCluster.Fork(), files)
	var out bytes.Buffer
	inDescription := true
	for line := range strings.Lines(string(archive.Comment)) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if inDescription = inDescription && !isCommand; inDescription || isCommand {
			out.WriteString(line)
		}
		if !isCommand {
			continue
		}
		status, err := sh.Run(t.Context(), command, &out, &out)
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		if !bytes.HasSuffix(out.Bytes(), []byte("\n")) {
			out.WriteString("\n")
		}
		if status != 0 {
			fmt.Fprintf(&out, "[%d]\n", status)
		}
	}
	return out.String()
}
