package memfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"oplab/internal/terminal/memfs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const start = "a=1 d/ d/b=2 empty/"

func newHome(t *testing.T) *memfs.FS {
	t.Helper()
	files, err := memfs.Copy(fstest.MapFS{
		"a": {Data: []byte("1")}, "d/b": {Data: []byte("2")}, "empty": {Mode: fs.ModeDir},
		"link": {Data: []byte("a"), Mode: fs.ModeSymlink},
	})
	must(t, err)
	return files
}

// tree lists the home folder: a file as name=text, and a folder as name/.
func tree(t *testing.T, files memfs.Files) string {
	t.Helper()
	var items []string
	must(t, memfs.Walk(files, ".", func(name string, entry memfs.Entry) error {
		if entry.IsDir {
			items = append(items, name+"/")
			return nil
		}
		data, err := files.ReadFile(name)
		items = append(items, fmt.Sprintf("%s=%s", name, data))
		return err
	}))
	return strings.Join(items[1:], " ")
}

// do runs an operation such as "rename a b". The operations write and append use the text "x".
func do(files memfs.Files, operation string) (err error) {
	switch words := strings.Split(operation, " "); words[0] {
	case "write":
		err = files.WriteFile(words[1], []byte("x"))
	case "append":
		err = files.AppendFile(words[1], []byte("x"))
	case "read":
		_, err = files.ReadFile(words[1])
	case "list":
		_, err = files.ReadDir(words[1])
	case "mkdir":
		err = files.Mkdir(words[1])
	case "mkdirs":
		err = memfs.MkdirAll(files, words[1])
	case "remove":
		err = files.Remove(words[1])
	case "rename":
		err = files.Rename(words[1], words[2])
	default:
		panic(operation)
	}
	return err
}

func TestOperations(t *testing.T) {
	for operation, want := range map[string]string{
		"write a":              "a=x d/ d/b=2 empty/",
		"write /home/lab/d/c":  "a=1 d/ d/b=2 d/c=x empty/",
		"append d/../a":        "a=1x d/ d/b=2 empty/",
		"append new":           "a=1 d/ d/b=2 empty/ new=x",
		"mkdirs d/e/f/":        "a=1 d/ d/b=2 d/e/ d/e/f/ empty/",
		"mkdirs d":             start,
		"remove a":             "d/ d/b=2 empty/",
		"remove empty":         "a=1 d/ d/b=2",
		"rename a a":           start,
		"rename a d/b":         "d/ d/b=1 empty/",
		"rename d empty":       "a=1 empty/ empty/b=2",
		"rename d dd":          "a=1 dd/ dd/b=2 empty/",
		"rename d /tmp/hidden": "a=1 empty/",
	} {
		files := newHome(t)
		if err, got := do(files, operation), tree(t, files); err != nil || got != want {
			t.Errorf("%s left %q, with error %v", operation, got, err)
		}
	}
}

func TestAnErrorLeavesTheTreeAsItWas(t *testing.T) {
	// This name is short enough by itself, but not with the home folder before it.
	long := strings.Repeat("n", 1020)
	for want, operations := range map[memfs.Error][]string{
		memfs.ErrNotExist: {
			"read no", "read ", "list ", "write ", "write no/a", "mkdirs ", "remove no", "rename no a", "rename a no/a",
		},
		memfs.ErrExist:    {"mkdir a", "mkdir d", "mkdirs a"},
		memfs.ErrIsDir:    {"read d", "write d", "append /", "rename a empty"},
		memfs.ErrNotDir:   {"list a", "read a/b/c", "write a/b", "mkdirs a/b", "rename d a"},
		memfs.ErrNotEmpty: {"remove d", "rename empty d"},
		memfs.ErrDenied: {
			"write /a", "write ../a", "mkdirs /etc/a", "mkdir /home/lab2", "remove /tmp",
			"rename /tmp t", "rename d /tmp", "rename a /a",
		},
		memfs.ErrInvalid:  {"rename d d/e"},
		memfs.ErrLongName: {"write " + long, "rename d " + long[:1014]},
	} {
		for _, operation := range operations {
			files := newHome(t)
			if err, got := do(files, operation), tree(t, files); !errors.Is(err, want) || got != start {
				t.Errorf("%.30s left %.60q, with error %v, not %v", operation, got, err, want)
			}
		}
	}
}

func TestAFailedListingIsEmpty(t *testing.T) {
	if entries, err := newHome(t).ReadDir(""); entries != nil || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, with error %v", entries, err)
	}
}

func TestRelativeNamesStartInTheWorkingFolder(t *testing.T) {
	files := newHome(t)
	for _, operation := range []string{"append b", "mkdir e", "write e/f", "rename ../a a", "remove /home/lab/empty"} {
		must(t, do(memfs.In(files, memfs.Home+"/d"), operation))
	}
	if got := tree(t, files); got != "d/ d/a=1 d/b=2x d/e/ d/e/f=x" {
		t.Errorf("got %q", got)
	}
}

func TestDataIsNotShared(t *testing.T) {
	files := memfs.New()
	given := []byte("one")
	must(t, files.WriteFile("a", given))
	given[0] = '!'
	read, err := files.ReadFile("a")
	must(t, err)
	must(t, do(files, "append a"))
	if extended, got := append(read, '?'), tree(t, files); string(extended) != "one?" || got != "a=onex" {
		t.Errorf("the reader has %q, and the tree %q", extended, got)
	}
}

func TestLimitsAreKeptAndRoomIsGivenBack(t *testing.T) {
	wantFull := func(err error) {
		t.Helper()
		if !errors.Is(err, memfs.ErrFull) {
			t.Errorf("got %v", err)
		}
	}
	for _, freeing := range []string{"remove big", "write big", "rename 1 big"} {
		files := memfs.New()
		must(t, files.WriteFile("big", make([]byte, memfs.MaxBytes)))
		for i := 1; i < memfs.MaxFiles; i++ {
			must(t, files.WriteFile(strconv.Itoa(i), nil))
		}
		wantFull(do(files, "append 2"))
		wantFull(do(files, "mkdir more"))
		wantFull(files.WriteFile("more", nil))
		must(t, do(files, freeing))
		must(t, files.WriteFile("2", make([]byte, memfs.MaxBytes-1)))
	}
	_, err := memfs.Copy(fstest.MapFS{"big": {Data: make([]byte, memfs.MaxBytes+1)}})
	wantFull(err)
}
