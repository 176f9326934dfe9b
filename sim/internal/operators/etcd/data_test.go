package etcd

import (
	"testing"

	"oplab/internal/formattest"
)

func TestTheSavedFormatIsPinned(t *testing.T) {
	formattest.Check[data](t, "testdata/format.txt")
}
