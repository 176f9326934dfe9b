package link

import (
	"context"

	"oplab/internal/terminal/memfs"
)

// Files returns the learner's files, for as long as ctx lasts.
func (h Host) Files(ctx context.Context) memfs.Files {
	return files(func(r Request) (Reply, error) {
		if len(r.Data) > memfs.MaxBytes {
			return Reply{}, memfs.ErrFull
		}
		reply := h(ctx, r)
		if reply.Failure != "" {
			return reply, memfs.Error(reply.Failure)
		}
		return reply, nil
	})
}

type files func(Request) (Reply, error)

func (f files) do(r Request) error {
	_, err := f(r)
	return err
}

func (f files) Stat(name string) (memfs.Entry, error) {
	reply, err := f(Request{Op: Stat, Name: name})
	if err != nil {
		return memfs.Entry{}, err
	}
	return reply.Entries[0], nil
}

func (f files) ReadDir(name string) ([]memfs.Entry, error) {
	reply, err := f(Request{Op: ReadDir, Name: name})
	return reply.Entries, err
}

func (f files) ReadFile(name string) ([]byte, error) {
	reply, err := f(Request{Op: ReadFile, Name: name})
	return reply.Data, err
}

func (f files) WriteFile(name string, data []byte) error {
	return f.do(Request{Op: WriteFile, Name: name, Data: data})
}

func (f files) AppendFile(name string, data []byte) error {
	return f.do(Request{Op: AppendFile, Name: name, Data: data})
}

func (f files) Mkdir(name string) error      { return f.do(Request{Op: Mkdir, Name: name}) }
func (f files) Remove(name string) error     { return f.do(Request{Op: Remove, Name: name}) }
func (f files) Rename(from, to string) error { return f.do(Request{Op: Rename, Name: from, To: to}) }
