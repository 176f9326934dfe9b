package shell_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"k8s.io/klog/v2"

	"oplab/internal/limits/heapfloor"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
	"oplab/sim/shell"
)

var update = flag.Bool("update", false, "rewrite each transcript with what the simulator prints")

var (
	newCluster *sim.Snapshot
	workers    = shell.NewWorkers(shell.WorkerOptions{})
)

func TestMain(m *testing.M) {
	heapfloor.Reserve()
	klog.SetLogger(logr.Discard())
	newCluster = sim.New(sim.Options{Seed: 1, Start: time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)}).Snapshot()
	defer workers.Close()
	m.Run()
}

// A transcript is a txtar archive that runs on its own cluster. Its comment section has a description and then steps.
// A step is a line that starts with "$ ", then what it printed on both streams, then "[N]" if it exited with N.
type step struct{ command, output string }

func TestTranscripts(t *testing.T) { eachTranscript(t, "testdata", checkOrUpdate) }

func TestOperators(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a while")
	}
	eachTranscript(t, "testdata/operators", checkOrUpdate)
}

func checkOrUpdate(t *testing.T, path string, archive *txtar.Archive) {
	description, want, got := replay(t, archive)
	if !*update {
		compare(t, want, got, func(output, _ string) string { return output })
		return
	}
	for _, s := range got {
		description += "$ " + s.command + "\n" + s.output
	}
	archive.Comment = []byte(description)
	if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// These transcripts hold what a real control plane printed, so -update does not change them.
func TestRecordingsOfARealCluster(t *testing.T) {
	for _, dir := range []string{"testdata/conformance", "testdata/recorded"} {
		eachTranscript(t, dir, func(t *testing.T, _ string, archive *txtar.Archive) {
			_, want, got := replay(t, archive)
			compare(t, want, got, masked)
		})
	}
}

func compare(t *testing.T, want, got []step, mask func(output, recorded string) string) {
	for i, s := range want {
		wantLines := strings.Split(mask(s.output, s.output), "\n")
		gotLines := strings.Split(mask(got[i].output, s.output), "\n")
		if diff := cmp.Diff(wantLines, gotLines); diff != "" {
			t.Errorf("$ %s\n-want +got:\n%s", s.command, diff)
		}
	}
}

type rewrite struct {
	pattern *regexp.Regexp
	with    string
}

func rewrites(pairs ...string) (all []rewrite) {
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, rewrite{regexp.MustCompile(pairs[i]), pairs[i+1]})
	}
	return all
}

const suffix = `[bcdfghjklmnpqrstvwxz2456789]`

// unstable masks the text that differs from run to run on a real cluster.
var unstable = rewrites(
	`kubectl-edit-\d+`, "kubectl-edit-N",
	`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z`+
		`|\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d [+-]\d{4}`+
		`|\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4}`, "<time>",
	`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`, "<uid>",
	`(?i)(resource ?version\W+)\d+`, "$1<rv>",
	`\d+\.\d+\.\d+\.\d+(:\d+)?`, "<ip>",
	`-`+suffix+`{6,10}(-`+suffix+`{5})?\b|-`+suffix+`{5}\b`, "-<suffix>",
	`(?m)(^|  )(\d+[dhms]){1,2}( |$)`, "$1<age>$3",
	`(\S) {2,}`, "$1  ",
	`(?m)[ \t]+$|\n+\z`, "",
)

// changedUpstream turns what the linked libraries print into what the recorded release printed.
// docs/fidelity.md has the sources.
var changedUpstream = rewrites(
	`NAME  SCOPE  VERSIONS  CREATED AT`, "NAME  CREATED AT",
	`  (Namespaced|Cluster)  \S*\(storage\)\S*  <time>`, "  <time>",
	`ownerReferences\[\d+\]\.uid: Required value`, `ownerReferences.uid: Invalid value: ""`,
	`invalid JSON patch`, "error decoding patch: unexpected end of JSON input",
	`Mountable secrets:.*\nTokens:.*\n`, "",
	`(is not valid for pod \S+) out of: .*`, "$1",
	`Warning: .* Rolling back will not update .*\n`, "",
	`cannot delete cannot delete Pods`, "cannot delete Pods",
)

// In a CEL rule's message, the recorded release prints the value's type, and the linked release prints the value.
var (
	celMessage = regexp.MustCompile(`Invalid value: "(string|integer|number|boolean|object|array)": `)
	celValue   = regexp.MustCompile(`Invalid value(: ("[^"]*"|[-\d.]+|true|false))?: `)
)

// labWarning matches the warning that something is not simulated, which a real cluster does not send.
var labWarning = regexp.MustCompile(`(?m)^Warning: oplab: .*\n`)

func masked(output, recorded string) string {
	output = labWarning.ReplaceAllString(output, "")
	for _, r := range append(unstable[:len(unstable):len(unstable)], changedUpstream...) {
		output = r.pattern.ReplaceAllString(output, r.with)
	}
	if celMessage.MatchString(recorded) && !strings.Contains(recorded, " in body ") {
		output = celValue.ReplaceAllString(output, "Invalid value: ")
	}
	return output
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

// replay types each command into one terminal, whose lines run in workers.
func replay(t *testing.T, archive *txtar.Archive) (description string, want, got []step) {
	for line := range strings.Lines(string(archive.Comment)) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			want = append(want, step{command: strings.TrimSuffix(command, "\n")})
		} else if len(want) > 0 {
			want[len(want)-1].output += line
		} else {
			description += line
		}
	}
	dir, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	files, err := memfs.Copy(dir)
	if err != nil {
		t.Fatal(err)
	}
	tab := workers.Environment(shell.Instant(newCluster.Fork()), files, shell.Share{}).Open()
	for _, s := range want {
		got = append(got, step{s.command, run(t, tab, s.command)})
	}
	return description, want, got
}

// lineTimeout ends a line that a bug has left waiting.
const lineTimeout = time.Minute

// run returns what a line printed, as a transcript has it.
func run(t testing.TB, tab console.Shell, text string) string {
	ctx, cancel := context.WithTimeout(t.Context(), lineTimeout)
	defer cancel()
	var out bytes.Buffer
	status, err := tab.Run(ctx, console.Line{Text: text, Typed: true, Stdout: &out, Stderr: &out})
	if err != nil {
		t.Errorf("%s: %v", text, err)
	}
	if out.Len() > 0 && !bytes.HasSuffix(out.Bytes(), []byte("\n")) {
		out.WriteString("\n")
	}
	if status != 0 {
		fmt.Fprintf(&out, "[%d]\n", status)
	}
	return out.String()
}
