package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestAwkReadsTheLearnersFilesAndNotTheHosts(t *testing.T) {
	dir := t.TempDir()
	hostPath := filepath.Join(dir, "notes")
	must(t, os.WriteFile(hostPath, []byte("on the host\n"), 0o600))
	t.Chdir(dir)

	for _, name := range []string{"notes", hostPath} {
		got := runInLab(t, nil, "awk 1 '"+name+"'")
		if got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, "No such file or directory") {
			t.Errorf("reading %s, which only the host has, gave\n%s", name, got)
		}
	}

	files := []txtar.File{{Name: "notes", Data: []byte("in the lab\n")}}
	if got := runInLab(t, files, "awk 1 notes"); got != (result{stdout: "in the lab\n"}) {
		t.Errorf("reading the learner's file gave\n%s", got)
	}
}
