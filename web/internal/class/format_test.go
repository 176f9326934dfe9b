package class

import (
	"testing"

	"oplab/internal/testutil/formattest"
	"oplab/web/internal/classroom"
)

func TestTheSavedFormatIsPinned(t *testing.T) {
	formattest.Check[classroom.State](t, "testdata/class-format.txt")
	formattest.Check[savedRecord](t, "testdata/member-format.txt")
}
