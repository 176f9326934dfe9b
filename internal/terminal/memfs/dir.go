package memfs

import (
	"errors"
	"path"
)

// Abs returns the clean, absolute form of name. A relative name starts at the folder dir.
func Abs(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// In returns files as they look from the working folder dir: relative names start there.
func In(files Files, dir string) Files { return inDir{files, dir} }

type inDir struct {
	files Files
	dir   string
}

func (d inDir) abs(name string) string {
	if name == "" {
		return ""
	}
	return Abs(d.dir, name)
}

func (d inDir) Stat(name string) (Entry, error)          { return d.files.Stat(d.abs(name)) }
func (d inDir) ReadDir(name string) ([]Entry, error)     { return d.files.ReadDir(d.abs(name)) }
func (d inDir) ReadFile(name string) ([]byte, error)     { return d.files.ReadFile(d.abs(name)) }
func (d inDir) WriteFile(name string, data []byte) error { return d.files.WriteFile(d.abs(name), data) }
func (d inDir) AppendFile(name string, data []byte) error {
	return d.files.AppendFile(d.abs(name), data)
}
func (d inDir) Mkdir(name string) error      { return d.files.Mkdir(d.abs(name)) }
func (d inDir) Remove(name string) error     { return d.files.Remove(d.abs(name)) }
func (d inDir) Rename(from, to string) error { return d.files.Rename(d.abs(from), d.abs(to)) }

// MkdirAll creates a folder and any of its parents that are missing. It does nothing if the folder exists.
func MkdirAll(files Files, name string) error {
	found, err := files.Stat(name)
	switch {
	case err == nil && !found.IsDir:
		return ErrExist
	case !errors.Is(err, ErrNotExist) || name == "" || path.Dir(name) == name:
		return err
	}
	if err := MkdirAll(files, path.Dir(path.Clean(name))); err != nil {
		return err
	}
	return files.Mkdir(name)
}

// Walk visits name and everything under it. It visits each folder before the folder's contents.
func Walk(files Files, name string, visit func(name string, entry Entry) error) error {
	entry, err := files.Stat(name)
	if err != nil {
		return err
	}
	if err := visit(name, entry); err != nil || !entry.IsDir {
		return err
	}
	children, err := files.ReadDir(name)
	for _, child := range children {
		if err := Walk(files, path.Join(name, child.Name), visit); err != nil {
			return err
		}
	}
	return err
}
