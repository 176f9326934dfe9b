package memfs

// Guard is asked before the files grow by some bytes to a new total. Its error refuses the write.
// It is called with the tree's lock, so it must not use the tree.
type Guard func(growth, total int) error

// SetGuard adds a limit to the fixed ones.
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

// CheckRoom returns an error unless the tree may grow by some bytes and some files.
func (f *FS) CheckRoom(bytes, files int) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if bytes > 0 && f.bytes+bytes > MaxBytes || files > 0 && len(f.nodes)-len(fixed)+files > MaxFiles {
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
