package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// FileName is the name of the SQLite database in the data folder.
const FileName = "oplab.db"

const (
	lockName = "oplab.lock"
	// lockWait is how long to wait for the lock, so that a server that is shutting down has time to exit.
	lockWait = 2 * time.Second
)

// folder is a data folder that this process has locked. The system frees the lock when the process ends.
type folder struct {
	path string
	lock *flock.Flock
}

func openFolder(path string) (*folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("the data folder cannot be used: %w", err)
	}
	f := &folder{path: path, lock: flock.New(filepath.Join(path, lockName))}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	_, err := f.lock.TryLockContext(ctx, lockWait/40)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another server is using the data folder %s, and must be stopped first", path)
	}
	if err == nil {
		err = f.makePrivate()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the data folder cannot be used: %w", err), f.lock.Unlock())
	}
	return f, nil
}

func (f *folder) file() string { return filepath.Join(f.path, FileName) }

// makePrivate lets only the owner read the database. SQLite gives the files that it adds the same mode.
func (f *folder) makePrivate() error {
	file, err := os.OpenFile(f.file(), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	for _, name := range []string{f.file(), f.file() + "-wal", f.file() + "-shm"} {
		info, err := os.Stat(name)
		if err != nil || info.Mode().Perm()&0o077 == 0 {
			continue
		}
		// Some file systems have no modes, and a volume may belong to another user.
		if err := os.Chmod(name, info.Mode().Perm()&^0o077); err != nil {
			slog.Warn("other users of this machine can read the database", "error", err)
		}
	}
	return file.Close()
}

// hasRoomFor reports whether the disk can store a state of the given size, and still have room for small writes. For a
// short time a state is on the disk twice: in the write-ahead log, and in the database.
func (f *folder) hasRoomFor(size int64) bool {
	free, capacity, err := diskSpace(f.path)
	return err != nil || free >= 2*size+min(capacity/20, 64<<20)
}
