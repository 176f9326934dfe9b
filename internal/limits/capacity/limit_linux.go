package capacity

import "syscall"

// processLimit returns what "ulimit -d" has set. With no limit, that is larger than any machine.
func processLimit() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	return limit.Cur, err
}
