//go:build !linux

package capacity

import "errors"

// processLimit is known on Linux only.
func processLimit() (uint64, error) { return 0, errors.ErrUnsupported }
