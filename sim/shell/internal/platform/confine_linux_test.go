package platform

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheProgramIsFoundWithNoProc(t *testing.T) {
	got, err := executableAt(filepath.Join(t.TempDir(), "none"))
	if err != nil || !filepath.IsAbs(got) || filepath.Base(got) != filepath.Base(os.Args[0]) {
		t.Errorf("got %q and %v", got, err)
	}
}
