package lessons

import (
	"testing"

	"oplab/internal/testutil/formattest"
	"oplab/lessons/internal/save"
)

func TestTheSavedFormatIsPinned(t *testing.T) {
	formattest.Check[save.Document](t, "testdata/format.txt")
}
