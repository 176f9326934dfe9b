package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oplab/sim/internal/apiserver/registry"
)

// maxLogLines is how much of a container's output its node keeps, and maxLogLine how many bytes of each line.
const (
	maxLogLines = 200
	maxLogLine  = 2 << 10
)

// LogFormat is the way that one logging library prints.
type LogFormat struct {
	// Line formats an entry. Details are pairs of name and value.
	Line func(at time.Time, level, message string, details []string) string
	// Failed logs a pass that ended in an error. Nil means controller-runtime's words.
	Failed func(c *Context, key Key, err error)
}

var jsonLogs = &LogFormat{Line: func(at time.Time, level, message string, details []string) string {
	return fmt.Sprintf(`{"level":%q,"ts":%q,"msg":%q%s}`, level, at.Format(time.RFC3339), message, Pairs(`,%q:%q`, details))
}}

// Logfmt is the text format of logrus.
var Logfmt = &LogFormat{Line: func(at time.Time, level, message string, details []string) string {
	return fmt.Sprintf(`time=%q level=%s msg=%q%s`, at.Format(time.RFC3339), level, message, Pairs(` %s=%q`, details))
}}

// Pairs prints each name and value of details with a format.
func Pairs(format string, details []string) string {
	var text strings.Builder
	for pair := range slices.Chunk(details, 2) {
		fmt.Fprintf(&text, format, pair[0], pair[1])
	}
	return text.String()
}

// Log prints an entry in the program's format. Details are pairs of name and value.
func (c *Context) Log(level, message string, details ...string) {
	if c.program != nil {
		c.Print(cmp.Or(c.program.Logs, jsonLogs).Line(c.Now(), level, message, details))
	}
}

// Print adds a line to the container's log.
func (c *Context) Print(line string) {
	run := &c.container.Current
	kept := run.Log[max(0, len(run.Log)+1-maxLogLines):]
	run.DroppedLines += len(run.Log) - len(kept)
	run.Log = append(slices.Clip(kept), registry.LogLine{At: c.Now(), Text: strings.ToValidUTF8(line[:min(len(line), maxLogLine)], "")})
}

func (c *Context) logFailure(key Key, err error) {
	if c.program != nil && c.program.Logs != nil && c.program.Logs.Failed != nil {
		c.program.Logs.Failed(c, key, err)
		return
	}
	c.Log("error", "Reconciler error", "namespace", key.Namespace, "name", key.Name, "error", err.Error())
}
