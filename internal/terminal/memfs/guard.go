package memfs

// Guard is called before the files grow by growth bytes to a new total. If it returns an error, the write is refused.
// It is called while the tree's lock is held, so it must not use the tree.
type Guard func(growth, total int) error

// SetGuard sets a limit that applies in addition to MaxFiles and MaxBytes.
func (f *FS) SetGuard(guard Guard) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.guard = guard
}

// Bytes returns the size of all the files.
func (f *FS) Bytes() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.bytes
}

// CheckRoom returns an error unless the tree may grow by the given numbers of bytes and files.
func (f *FS) CheckRoom(bytes, files int) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	tooLarge := bytes > 0 && f.bytes+bytes > MaxBytes
	tooMany := files > 0 && len(f.nodes)-len(fixed)+files > MaxFiles
	if tooLarge || tooMany {
		return ErrFull
	}
	return f.checkGrowth(f.bytes + bytes)
}

func (f *FS) checkGrowth(total int) error {
	if f.guard == nil || total <= f.bytes {
		return nil
	}
	if err := f.guard(total-f.bytes, total); err != nil {
		return Error("Disk quota exceeded (" + err.Error() + ")")
	}
	return nil
}
