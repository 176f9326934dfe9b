package desk

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/memfs"
	"oplab/internal/play"
)

// ErrChanged means that a file is not the version that a save was meant to replace.
var ErrChanged = errors.New("it has changed since it was opened")

// File is an entry of the editor's list.
type File struct {
	Path string `json:"path"`
	// Version changes when the content does.
	Version string `json:"version"`
}

var versionSeed = maphash.MakeSeed()

func versionOf(data []byte) string { return strconv.FormatUint(maphash.Bytes(versionSeed, data), 36) }

func inHome(name string) string { return memfs.Abs(memfs.Home, name) }

// Prepare readies the desk for a step, whose lab may be nil. The learner gets any of its files that
// they lack. With reset, one that they have changed is put back too, and their copy kept beside it.
func (d *Desk) Prepare(lab *play.Lab, reset bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	defer d.listFiles()
	if d.closed {
		return
	}
	if d.lab = lab; lab == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(lab.Home)) {
		if remark := d.provide(name, lab.Home[name], reset); remark != "" {
			t := d.find(d.front)
			t.screen.remark(remark, t.columns)
			t.screen.finish()
		}
	}
}

// provide returns what the learner should be told, if anything.
func (d *Desk) provide(name string, original []byte, reset bool) (remark string) {
	files := d.shells.Files()
	theirs, err := files.ReadFile(inHome(name))
	switch {
	case err != nil:
		err = memfs.MkdirAll(files, path.Dir(inHome(name)))
	case !reset || bytes.Equal(theirs, original):
		return ""
	default:
		backup := unusedName(files, name+".bak")
		err = files.Rename(inHome(name), inHome(backup))
		remark = fmt.Sprintf("%s is as it was at the start. Your version is in %s.", name, backup)
	}
	if err == nil {
		err = files.WriteFile(inHome(name), original)
	}
	if err != nil {
		return fmt.Sprintf("%s could not be put in your home: %v.", name, err)
	}
	return remark
}

func unusedName(files memfs.Files, wanted string) string {
	name := wanted
	for n := 2; ; n++ {
		if _, err := files.Stat(inHome(name)); err != nil {
			return name
		}
		name = wanted + strconv.Itoa(n)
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
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.publish()
	defer d.listFiles()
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
	if strings.ContainsAny(name, ",\"\n") {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"` // kubectl reads -f as a line of CSV.
	}
	quoted, _ := syntax.Quote(strings.ReplaceAll(name, "\x00", ""), syntax.LangBash) // Bash can quote anything else.
	return "kubectl apply -f " + quoted
}
