package sed

import (
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	for text, want := range map[string]string{
		`2d`:                "one\nthree\n",
		`/two/,$s/^./\u&/`:  "one\nTwo\nThree\n",
		`1!G;h;$!d`:         "three\ntwo\none\n",
		`:a;N;$!ba;y/\n/,/`: "one,two,three\n",
		`2q`:                "one\ntwo\n",
	} {
		script, err := Parse(text, false, false)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		var out strings.Builder
		_, _, err = script.Run(t.Context(), strings.Lines("one\ntwo\nthree\n"), &out)
		if err != nil || out.String() != want {
			t.Errorf("%s printed %q with error %v, want %q", text, out.String(), err, want)
		}
	}
}

func TestParseRefusesCommandsThatUseFilesOrPrograms(t *testing.T) {
	for _, text := range []string{"r file", "w file", "e program", "s/a/b/w file", "s/a/b/e"} {
		if _, err := Parse(text, false, false); err == nil || !strings.Contains(err.Error(), "not supported") {
			t.Errorf("%s gave error %v", text, err)
		}
	}
}
