package memfs

import (
	"io/fs"
	"time"
)

// Info returns an entry as the standard library describes a file.
func (e Entry) Info() fs.FileInfo { return fileInfo{e} }

type fileInfo struct{ entry Entry }

func (f fileInfo) Name() string       { return f.entry.Name }
func (f fileInfo) Size() int64        { return int64(f.entry.Size) }
func (f fileInfo) IsDir() bool        { return f.entry.IsDir }
func (f fileInfo) ModTime() time.Time { return time.Time{} }
func (f fileInfo) Sys() any           { return nil }

func (f fileInfo) Mode() fs.FileMode {
	if f.entry.IsDir {
		return fs.ModeDir | 0o755
	}
	return 0o644
}
