package etcd

import (
	"testing"

	"oplab/internal/testutil/formattest"
)

func TestTheSavedFormatIsPinned(t *testing.T) {
	formattest.Check[data](t, "testdata/format.txt")
}
