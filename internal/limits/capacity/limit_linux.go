package capacity

import "syscall"

// processLimit returns the limit that "ulimit -d" has set. If there is no limit, the result is larger than any
// machine's memory.
func processLimit() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	return limit.Cur, err
}
