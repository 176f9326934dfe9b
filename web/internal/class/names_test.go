package class

import (
	"strings"
	"testing"
)

func TestNicknamesAreCleanedOrRefused(t *testing.T) {
	for typed, want := range map[string]string{
		"  Ada \t Lovelace\n":          "Ada Lovelace",
		"Zoe\u0308\u202e":              "Zoë",
		" \u200d ":                     "",
		strings.Repeat("é", MaxName):   strings.Repeat("é", MaxName),
		strings.Repeat("x", MaxName+1): "",
	} {
		if got, err := cleanName(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q and %v", typed, got, err)
		}
	}
}

func TestACodeMayBeTypedInAnyForm(t *testing.T) {
	for _, typed := range []string{"CDF234", " cdf 234 ", "CDF-234", "ＣＤＦ２３４"} {
		if got := cleanCode(typed); got != "CDF234" {
			t.Errorf("%q: got %q", typed, got)
		}
	}
}
