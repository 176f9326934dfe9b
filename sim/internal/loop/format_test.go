package loop

import (
	"testing"

	"oplab/internal/testutil/formattest"
)

func TestTheSavedFormatIsPinned(t *testing.T) {
	formattest.Check[saved](t, "testdata/format.txt")
}
