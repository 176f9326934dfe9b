//go:build !linux

package worker

import "os"

func executable() (string, error) { return os.Executable() }

// confine does nothing: the guards in Go are all that there is here.
func confine(Limits) error { return nil }
