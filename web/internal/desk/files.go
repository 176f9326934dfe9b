package desk

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
)

// ErrChanged means that a file is not the version that a save was meant to replace.
var ErrChanged = errors.New("it has changed since it was opened")

// File is an entry of the editor's list.
type File struct {
	Path string `json:"path"`
	// Version changes when the content does.
	Version string `json:"version"`
}

// versionOf is the same in every process, so that a page can still save after the server has restarted.
func versionOf(data []byte) string { return strconv.FormatUint(xxhash.Sum64(data), 36) }

func inHome(name string) string { return memfs.Abs(memfs.Home, name) }

// Prepare readies the desk for a step, whose lab may be nil, and shows what the lesson has to say of the learner's files.
func (d *Desk) Prepare(lab *play.Lab, remarks []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	defer d.listFiles()
	if d.closed {
		return
	}
	d.lab = lab
	for _, remark := range remarks {
		t := d.find(d.front)
		t.screen.remark(remark, t.columns)
		t.screen.finish()
	}
}

func (d *Desk) listFiles() {
	files := d.shells.Files()
	d.files = nil
	d.settled++
	// A line that is running may remove a file under the walk. The list is made again when it ends.
	_ = memfs.Walk(files, "/", func(name string, _ memfs.Entry) error {
		if data, err := files.ReadFile(name); err == nil {
			d.files = append(d.files, File{name, versionOf(data)})
		}
		return nil
	})
}

// Read returns a file's bytes and their version. A relative name starts at the home.
func (d *Desk) Read(name string) (data []byte, version string, err error) {
	data, err = d.shells.Files().ReadFile(inHome(name))
	return data, versionOf(data), err
}

// Save writes a file, and returns its new version. If the file exists and is not
// the version replaces, nothing is written, and the error is [ErrChanged].
func (d *Desk) Save(name string, data []byte, replaces string) (version string, err error) {
	defer d.wrote("")
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	defer d.listFiles()
	if d.closed {
		return "", errClosed
	}
	if old, current, err := d.Read(name); err == nil && current != replaces && !bytes.Equal(old, data) {
		return current, ErrChanged
	}
	if err := memfs.MkdirAll(d.shells.Files(), path.Dir(inHome(name))); err != nil {
		return "", err
	}
	return versionOf(data), d.shells.Files().WriteFile(inHome(name), data)
}

// applyLine returns the command that a learner in the folder dir would type to apply a file.
func applyLine(dir, file string) string {
	name := inHome(file)
	if near, inside := strings.CutPrefix(name, dir+"/"); inside && !strings.HasPrefix(near, "-") {
		name = near
	}
	// A script goes where the catalog keeps the operator of its name.
	if operator, isScript := strings.CutSuffix(path.Base(name), ".star"); isScript {
		return fmt.Sprintf("kubectl create configmap %s -n %s --from-file=operator.star=%s --dry-run=client -o yaml | kubectl apply -f -",
			quote(operator+"-operator"), quote(operator+"-system"), quote(name))
	}
	if strings.ContainsAny(name, ",\"\n") {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"` // kubectl reads -f as a line of CSV.
	}
	return "kubectl apply -f " + quote(name)
}

func quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // Bash can quote anything else.
	return quoted
}
