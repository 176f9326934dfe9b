package home

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"oplab/internal/terminal/memfs"
)

const name = memfs.Home + "/a.txt"

func version(text string) memfs.Contents { return memfs.Contents{name: []byte(text)} }

// edited returns a home in which the lesson gave a.txt, and the learner then replaced its text.
func edited(t *testing.T, text string) *Home {
	t.Helper()
	h := New(nil, nil)
	h.Add(version("given"))
	if err := h.WriteFile(name, []byte(text)); err != nil {
		t.Fatal(err)
	}
	return h
}

func wantFiles(t *testing.T, h *Home, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for path, data := range h.Contents() {
		if !strings.HasSuffix(path, "/") {
			got[shortName(path)] = string(data)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %.20q, want %.20q", got, want)
	}
}

func TestAddUpdatesOnlyAFileThatWasNotEdited(t *testing.T) {
	for text, want := range map[string]string{"given": "newer", "mine": "mine"} {
		h := edited(t, text)
		h.Add(version("newer"))
		wantFiles(t, h, map[string]string{"a.txt": want})
	}
}

func TestReplaceMakesABackupAndRestoreRemovesIt(t *testing.T) {
	h := edited(t, "mine")
	snapshot := h.Capture([]string{name})
	h.Replace(version("given"))
	wantFiles(t, h, map[string]string{"a.txt": "given", "a.txt.bak": "mine"})
	if remarks, _ := h.TakeRemarks(); len(remarks) != 1 || !strings.Contains(remarks[0], "a.txt.bak") {
		t.Errorf("the learner is told %q", remarks)
	}
	if err := h.Restore(snapshot); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, h, map[string]string{"a.txt": "mine"})
}

func TestRefreshDoesNotBringBackADeletedFile(t *testing.T) {
	h := edited(t, "mine")
	if err := h.Remove(name); err != nil {
		t.Fatal(err)
	}
	h.Refresh(memfs.Contents{name: []byte("given"), memfs.Home + "/b.txt": []byte("new")})
	wantFiles(t, h, map[string]string{"b.txt": "new"})
}

func TestASnapshotThatDoesNotFitChangesNothing(t *testing.T) {
	h := edited(t, "mine")
	err := h.Restore(Snapshot{name: {Data: make([]byte, memfs.MaxBytes+1)}})
	if !errors.As(err, new(NoRoomError)) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, h, map[string]string{"a.txt": "mine"})
}
