package terminals

import (
	"fmt"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// applyLine returns the command that a learner in the folder dir would type to apply a file.
func applyLine(dir, file string) string {
	name := inHome(file)
	if relative, inside := strings.CutPrefix(name, dir+"/"); inside && !strings.HasPrefix(relative, "-") {
		name = relative
	}
	// A script NAME.star goes into the ConfigMap that the catalog's operator NAME reads its code from.
	if operator, isScript := strings.CutSuffix(path.Base(name), ".star"); isScript {
		const format = "kubectl create configmap %s -n %s --from-file=operator.star=%s --dry-run=client -o yaml" +
			" | kubectl apply -f -"
		return fmt.Sprintf(format, quote(operator+"-operator"), quote(operator+"-system"), quote(name))
	}
	if strings.ContainsAny(name, ",\"\n") {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"` // kubectl reads -f as a line of CSV.
	}
	return "kubectl apply -f " + quote(name)
}

// quote makes a string into one word of a shell line.
func quote(word string) string {
	// Quote fails only on a NUL byte.
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash)
	return quoted
}
