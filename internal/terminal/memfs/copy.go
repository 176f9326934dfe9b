package memfs

import (
	"fmt"
	"io/fs"
)

// Copy returns a tree whose home folder holds the regular files and folders of dir. dir may be nil.
func Copy(dir fs.FS) (*FS, error) {
	f := New()
	if dir == nil {
		return f, nil
	}
	return f, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			err = f.Mkdir(name)
		case entry.Type().IsRegular():
			err = f.copyFile(dir, name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

func (f *FS) copyFile(dir fs.FS, name string) error {
	if info, err := fs.Stat(dir, name); err == nil && info.Size() > MaxBytes {
		return ErrFull
	}
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return err
	}
	return f.WriteFile(name, data)
}
