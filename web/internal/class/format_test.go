package class

import (
	"testing"

	"oplab/internal/testutil/formattest"
)

func TestTheSavedFormatIsPinned(t *testing.T) {
	formattest.Check[State](t, "testdata/class-format.txt")
	formattest.Check[savedRecord](t, "testdata/member-format.txt")
}
