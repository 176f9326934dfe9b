package tools_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"oplab/sim/shell/internal/tools"
)

// Each line of args is one argument. A tool may refuse its arguments, but it must say why.
// It must also stop when its context is cancelled.
func FuzzArguments(f *testing.F) {
	for _, line := range []string{
		`sed|-n|-E|2,/b/{s/(a+)\1?/<&\1>/2gp;y/ab/ba/;$!N;x;G}|in`, `sed|-i|-e|1~2i\ x|-e|:a;s/b//;ta;$q5|in`,
		`awk|-F|[: ]|-v|n=2|NR>1 && $n~/b/ {s[$1]+=length(substr($0,2,3)); printf "%-5s %3d\n", $1, NF} ` +
			`END {for (k in s) print k}`,
		`grep|-n|-A1|-E|-o|\<[[:alpha:]]{1,2}\b`, `cut|-d|:|-f|2-,1`, `cut|-c|-3,5`, `sort|-t|:|-k2.1,3nr|-u`,
		`tr|-cs|a-z[:digit:]|[x*]`, `head|-n|-1`, `tail|-c|+3`, `seq|-w|-f|%g|1|0.5|3`,
		`date|-d|2 days ago|+%F %-H %s`, `column|-t|-s|:`, `uniq|-c|-f1`, `base64|-w|3`,
		`diff|-U|1|in|-`, `comm|-12|in|-`, `xargs|-n|2|-I|{}|echo|{}`, `jq|-R|-r|split(":")[0]`,
		`yq|.a.b = 1`, `timeout|1.5m|x`, `sleep|1h`,
		`cp|-r|in|a/b`, `ls|-la|..`, `envsubst|$A`, `wc|-lw`, `basename|a/b.c|.c`,
	} {
		name, args, _ := strings.Cut(line, "|")
		f.Add(name, strings.ReplaceAll(args, "|", "\n"), "a: 1\nb b:é\n\naa")
	}
	f.Fuzz(func(t *testing.T, name, args, input string) {
		tool, found := tools.All[name]
		if !found {
			return
		}
		l := newLab()
		must(t, l.files.WriteFile("in", []byte(input)))
		var stderr lockedBuffer
		c := l.call(append([]string{name}, strings.Split(args, "\n")...)...)
		c.Stdin, c.Stderr = strings.NewReader(input), &stderr
		c.Shell = func(context.Context, string, []string, io.Reader, io.Writer, io.Writer) int { return 0 }
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		status := tool.Run(ctx, c)
		// These tools may exit with a status other than zero and no message, to give a result or the script's choice.
		const mayBeQuiet = " sed awk grep egrep diff jq yq printenv timeout curl wget sort "
		quiet := ctx.Err() != nil || strings.Contains(mayBeQuiet, " "+name+" ")
		said := stderr.text.String()
		if strings.Contains(said, "runtime error") || status != 0 && said == "" && !quiet {
			t.Errorf("it exited with %d and said %q", status, said)
		}
	})
}
