package inspect

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/cluster/object"
)

func kubectl(verb string, ref object.Ref) string {
	return fmt.Sprintf("kubectl %s %s %s%s",
		verb, quote(ref.Resource.String()), quote(ref.Name), inNamespace(ref.Namespace))
}

func inNamespace(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " -n " + quote(namespace)
}

// quote makes a name one shell word, because a learner can run a command with a click.
func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // Only a NUL cannot be quoted, and then the result is empty.
	return quoted
}
