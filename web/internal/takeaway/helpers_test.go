package takeaway_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/limits/heapfloor"
	"oplab/sim"
	"oplab/sim/shell"
	"oplab/web/internal/takeaway"
)

// start is months away from the schedule of the yearly CronJob in testdata/own.sh.
var start = time.Date(2030, 6, 1, 9, 0, 0, 0, time.UTC)

var emptyCluster = sync.OnceValue(func() *sim.Snapshot {
	return sim.New(sim.Options{Seed: 1, Start: start}).Snapshot()
})

// otherCluster has a different seed, so its random names and UIDs differ from those in emptyCluster.
var otherCluster = sync.OnceValue(func() *sim.Snapshot {
	return sim.New(sim.Options{Seed: 2, Start: start}).Snapshot()
})

func TestMain(m *testing.M) {
	heapfloor.Reserve()
	m.Run()
}

// skipIfShort skips a test that installs large projects.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("installing these projects is slow")
	}
}

// lab is a cluster with a terminal.
type lab struct {
	*testing.T
	cluster *sim.Cluster
	shell   *shell.Shell
}

// newLab returns a new cluster on which the scripts have run, each as a separate shell line.
func newLab(t *testing.T, scripts ...string) lab {
	t.Helper()
	l := labOn(t, emptyCluster().Fork(), nil)
	for _, script := range scripts {
		l.run(script)
	}
	return l
}

func labOn(t *testing.T, cluster *sim.Cluster, files fstest.MapFS) lab {
	return lab{t, cluster, shell.New(cluster, files)}
}

// run returns the output of a script, every command of which must succeed.
func (l lab) run(script string) string {
	l.Helper()
	var out bytes.Buffer
	if status, err := l.shell.Run(l.Context(), "set -e -o pipefail\n"+script, &out, &out); status != 0 || err != nil {
		l.Fatalf("the status is %d and the error is %v, for:\n%s\nIt printed:\n%s", status, err, script, &out)
	}
	return out.String()
}

func (l lab) view() (view observe.View) {
	l.cluster.Inspect(func(c observe.Cluster) { view = c.View() })
	return view
}

func (l lab) download() string {
	l.Helper()
	l.cluster.Advance(time.Minute)
	file, err := takeaway.Manifests(l.view())
	must(l.T, err)
	return string(file)
}

// shared returns the copy that a shared link opens.
func (l lab) shared() lab {
	copied := l.cluster.Snapshot().Fork()
	copied.Control(func(c observe.Control) { c.Anonymize("another secret") })
	return l.reopened(copied, func(saved []byte) []byte { return saved })
}

var sourceField = regexp.MustCompile(`,"Source":\{[^{}]*\}`)

// withoutSources returns the cluster as a release that recorded no sources would have saved it.
func (l lab) withoutSources() lab {
	return l.reopened(l.cluster, func(saved []byte) []byte {
		if !sourceField.Match(saved) {
			l.Fatal("the saved cluster has no sources")
		}
		return sourceField.ReplaceAll(saved, nil)
	})
}

func (l lab) reopened(cluster *sim.Cluster, change func([]byte) []byte) lab {
	saved, err := json.Marshal(cluster.Snapshot())
	must(l.T, err)
	var snapshot sim.Snapshot
	must(l.T, json.Unmarshal(change(saved), &snapshot))
	return labOn(l.T, snapshot.Fork(), nil)
}

// stepsOf returns the commands in a file's opening comment.
func stepsOf(file string) string {
	var steps strings.Builder
	for line := range strings.Lines(file) {
		if command, is := strings.CutPrefix(line, "#   "); is {
			steps.WriteString(command)
		}
	}
	return steps.String()
}

// rebuild assigns a file's variables, and runs the file's steps on a new cluster with a different seed.
func rebuild(t *testing.T, file string, assignments ...string) lab {
	t.Helper()
	l := labOn(t, otherCluster().Fork(), fstest.MapFS{"manifests.yaml": {Data: []byte(file)}})
	l.run(strings.Join(assignments, "\n") + "\n" + stepsOf(file))
	l.cluster.Advance(time.Minute)
	return l
}

var variableLine = regexp.MustCompile(`(?m)^# - Set (\w+) to `)

// setAll returns the assignments that give one value to every variable that a file lists.
func setAll(file, value string) (assignments string) {
	for _, found := range variableLine.FindAllStringSubmatch(file, -1) {
		assignments += found[1] + "=" + shellQuoted(value) + "\n"
	}
	return assignments
}

func shellQuoted(value string) string { return "'" + strings.ReplaceAll(value, "'", `'"'"'`) + "'" }

// checkContains checks that text contains the phrases in order. A phrase that starts with "!" must not be anywhere in
// the text.
func checkContains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		if unwanted, negated := strings.CutPrefix(phrase, "!"); negated {
			if strings.Contains(text, unwanted) {
				t.Errorf("%q is in:\n%s", unwanted, text)
			}
			continue
		}
		var found bool
		_, rest, found = strings.Cut(rest, phrase)
		if !found {
			t.Fatalf("%q is missing, or comes too early, in:\n%s", phrase, text)
		}
	}
}

func checkEqual(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines := strings.Split(got+"\n(end)", "\n")
	wantLines := strings.Split(want+"\n(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s differs at line %d:\n got: %s\nwant: %s", what, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
