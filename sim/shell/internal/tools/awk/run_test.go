package awk

import (
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	records := func(yield func(Record, error) bool) {
		for i, line := range []string{"web 2", "db 10"} {
			if !yield(Record{Text: line, Number: i + 1}, nil) {
				return
			}
		}
	}
	for source, want := range map[string]string{
		`$2 > 9 { print $1 }`:               "db\n",
		`{ sum += $2 } END { print sum }`:   "12\n",
		`NR == 1 { $2 = "x"; print; exit }`: "web x\n",
		`/db/ { printf "%03d", $NF }`:       "010",
	} {
		program, err := Parse(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		var out strings.Builder
		if _, err := program.Run(nil, &out, records); err != nil || out.String() != want {
			t.Errorf("%s printed %q with error %v, want %q", source, out.String(), err, want)
		}
	}
}

func TestParseRefusesProgramsFilesAndTheEnvironment(t *testing.T) {
	for _, source := range []string{
		`{ system("program") }`, `{ print | "program" }`, `{ print > "file" }`, `{ getline < "file" }`,
		`{ print ENVIRON["HOME"] }`,
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), "not supported") {
			t.Errorf("%s gave error %v", source, err)
		}
	}
}
