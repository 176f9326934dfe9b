package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSh(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "count.sh")
	if err := os.WriteFile(script, []byte("\ufeffkubectl get $1 -o name | wc -l\r\nrm count.sh\r\nexit 3\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		args        []string
		stdin, want string
		ends        error
	}{
		{args: []string{"-c", "k get ns default -o name"}, want: "namespace/default\n"},
		{args: []string{"-c", "tr a b; false"}, stdin: "a\n", want: "b\n", ends: exitStatus(1)},
		{stdin: "echo one\necho two\n", want: "one\ntwo\n"},
		{args: []string{"--files", dir, script, "nodes"}, want: "3\n", ends: exitStatus(3)},
		{args: []string{"--files", dir, "-c", "ls"}, want: "count.sh\n"},
		{args: []string{"-c", "echo", "a"}, ends: fmt.Errorf("give either -c LINE or a script, and put quotes around the line")},
	} {
		var out bytes.Buffer
		cmd := newCommand()
		cmd.SetArgs(append([]string{"sh"}, test.args...))
		cmd.SetIn(strings.NewReader(test.stdin))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		if err := cmd.ExecuteContext(t.Context()); out.String() != test.want || fmt.Sprint(err) != fmt.Sprint(test.ends) {
			t.Errorf("%q printed %q and ended with %v", test.args, &out, err)
		}
	}
}
