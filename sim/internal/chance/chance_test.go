package chance

import (
	"regexp"
	"testing"
)

func TestACopyAndASavedSourceContinueTheSequence(t *testing.T) {
	original := New(1)
	original.Bytes(3)
	copied := original
	text, err := original.MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	var loaded Source
	if err := loaded.UnmarshalText(text); err != nil {
		t.Fatal(err)
	}
	want := original.Suffix(20)
	if fromCopy, fromText := copied.Suffix(20), loaded.Suffix(20); fromCopy != want || fromText != want {
		t.Errorf("the copy gave %s and the saved source gave %s, want %s", fromCopy, fromText, want)
	}
	if loaded.UnmarshalText([]byte("not hex")) == nil {
		t.Error("an invalid state was accepted")
	}
}

func TestAUIDIsAVersion4UUID(t *testing.T) {
	version4 := regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
	source := New(1)
	for range 20 {
		if uid := source.UID(); !version4.MatchString(string(uid)) {
			t.Errorf("got %s", uid)
		}
	}
}
