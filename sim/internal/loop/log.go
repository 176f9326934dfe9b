package loop

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// LogFormat imitates the output of one logging library.
type LogFormat struct {
	// Line formats an entry. Details are pairs of name and value.
	Line func(at time.Time, level, message string, details []string) string
	// Failed logs a pass that ended in an error. If it is nil, the message is that of controller-runtime.
	Failed func(c *Context, key Key, err error)
}

var jsonLogs = &LogFormat{Line: func(at time.Time, level, message string, details []string) string {
	const format = `{"level":%q,"ts":%q,"msg":%q%s}`
	return fmt.Sprintf(format, level, at.Format(time.RFC3339), message, Pairs(`,%q:%q`, details))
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

// logFailure logs a pass that ended in an error.
func logFailure(c *Context, key Key, err error) {
	if c.program != nil && c.program.Logs != nil && c.program.Logs.Failed != nil {
		c.program.Logs.Failed(c, key, err)
		return
	}
	c.Log("error", "Reconciler error", "namespace", key.Namespace, "name", key.Name, "error", err.Error())
}
