//go:build unix

package store

import "golang.org/x/sys/unix"

// diskSpace returns how many bytes this user may still write to the disk that holds a path, and the disk's size.
func diskSpace(path string) (free, capacity int64, err error) {
	var disk unix.Statfs_t
	err = unix.Statfs(path, &disk)
	block := uint64(disk.Bsize)
	return int64(disk.Bavail * block), int64(disk.Blocks * block), err
}
