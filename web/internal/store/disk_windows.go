package store

import "golang.org/x/sys/windows"

// diskSpace returns how many bytes this user may still write to the disk that holds a path, and the disk's size.
func diskSpace(path string) (free, capacity int64, err error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, 0, err
	}
	var available, total uint64
	err = windows.GetDiskFreeSpaceEx(name, &available, &total, nil)
	return int64(available), int64(total), err
}
