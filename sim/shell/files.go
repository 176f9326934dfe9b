package shell

import (
	"bytes"
	"context"
	"embed"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/interp"
)

// home is where a shell's files appear to be.
const home = "/home/lab"

// files gives the interpreter a read-only folder in place of the host's file system.
type files struct{ dir fs.FS }

func (f files) root() fs.FS {
	if f.dir == nil {
		return embed.FS{}
	}
	return f.dir
}

// locate returns a name's path within the folder. Outside it, the path is one that no fs.FS accepts.
func locate(workingDir, name string) string {
	if name = filepath.ToSlash(name); !path.IsAbs(name) {
		name = path.Join(filepath.ToSlash(workingDir), name)
	}
	if inside, ok := strings.CutPrefix(path.Clean(name)+"/", home+"/"); ok {
		return path.Clean(inside)
	}
	return "/"
}

func (f files) read(workingDir, name string) ([]byte, error) {
	return fs.ReadFile(f.root(), locate(workingDir, name))
}

func (f files) open(ctx context.Context, name string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
	if name == "/dev/null" {
		return openFile{bytes.NewReader(nil), io.Discard}, nil
	}
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EROFS}
	}
	data, err := f.read(interp.HandlerCtx(ctx).Dir, name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
	}
	return openFile{bytes.NewReader(data), io.Discard}, nil
}

func (f files) stat(_ context.Context, name string, _ bool) (fs.FileInfo, error) {
	return fs.Stat(f.root(), locate(home, name))
}

func (f files) readDir(_ context.Context, name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(f.root(), locate(home, name))
}

type openFile struct {
	io.Reader
	io.Writer
}

func (openFile) Close() error { return nil }
