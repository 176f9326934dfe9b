package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSh(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "count.sh")
	text := "\ufeffkubectl get $1 -o name | wc -l\r\nrm count.sh\r\nexit 3\r\n"
	if err := os.WriteFile(script, []byte(text), 0o644); err != nil {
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
		{
			args: []string{"-c", "echo", "a"},
			ends: fmt.Errorf("give either -c LINE or a script, and put quotes around the line"),
		},
	} {
		var out bytes.Buffer
		cmd := newCommand()
		cmd.SetArgs(append([]string{"sh"}, test.args...))
		cmd.SetIn(strings.NewReader(test.stdin))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		err := cmd.ExecuteContext(t.Context())
		if out.String() != test.want || fmt.Sprint(err) != fmt.Sprint(test.ends) {
			t.Errorf("%q printed %q and ended with %v", test.args, &out, err)
		}
	}
}

func TestALongWaitOnABusyClusterSaysWhatItIsDoing(t *testing.T) {
	skipIfShort(t)
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	stderr, writer := io.Pipe()
	cmd := newCommand()
	cmd.SetArgs([]string{"sh", "-c", "kubectl create cronjob tick --image=busybox --schedule='* * * * *'; sleep 3000d"})
	cmd.SetOut(io.Discard)
	cmd.SetErr(writer)
	go func() { writer.CloseWithError(cmd.ExecuteContext(ctx)) }()

	report, err := bufio.NewReader(stderr).ReadString('\n')
	if !strings.Contains(report, "still waiting") || !strings.Contains(report, "time is left") {
		t.Errorf("it printed %q and ended with %v", report, err)
	}
	stop()
	_, _ = io.Copy(io.Discard, stderr) // This ends when the command does.
}
