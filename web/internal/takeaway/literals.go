package takeaway

import (
	"fmt"
	"regexp"
	"strings"

	"oplab/internal/cluster/object"
)

var (
	// passwordName is stricter than [secretName], because most variables and ConfigMap entries are not secret.
	// It matches DB_PASSWORD and apiKey, but not PASSWORD_FILE, BYPASS or key.
	passwordName = regexp.MustCompile(`(?i)(password|passwd|passphrase|secret|token|credentials?|[._-]pwd|` +
		`(^|[._-])(pass|pw)|(api|access|secret|private|encryption|signing|license|master)[._-]?key)[._-]?\d*$`)
	// notPassword matches a boolean, a path, and a reference to a value that is stored elsewhere.
	notPassword = regexp.MustCompile(`^((?i:yes|no|on|off|true|false|none)|[01]|(/[a-z0-9._-]+){2,}|` +
		`\$\(\w+\)|\$\{\w+\}|\$[A-Z_]+|\{\{.*\}\}|%s)$`)
)

// literalScanner finds passwords that are written as plain text, outside Secrets.
type literalScanner struct{ *export }

// recordLiterals records the environment variables and ConfigMap entries that look like passwords. Such a literal may
// be a copy of a value that its Secret no longer holds, and then only its name shows that it is secret.
func (e literalScanner) recordLiterals(o *object.Object) {
	if isGenerated(o) && o.Origin.Recorded().Managers == nil && !hasToolEntry(o) && !e.isLeftOver(o) {
		return // No part of this object is in the file.
	}
	if hasKind(o, configMapKind) {
		data := mapAt(o.Fields(), "data")
		for _, key := range sortedKeys(data) {
			e.recordLiteral(o, "key", key, stringAt(data, key))
		}
	}
	e.recordEnvironment(o, o.Fields()["spec"], false)
}

// recordEnvironment finds the lists of environment variables in a pod, a pod template or a custom resource.
func (e literalScanner) recordEnvironment(o *object.Object, value any, inList bool) {
	switch value := value.(type) {
	case fields:
		if inList {
			e.recordLiteral(o, "environment variable", stringAt(value, "name"), stringAt(value, "value"))
		}
		for _, key := range sortedKeys(value) {
			e.recordEnvironment(o, value[key], strings.Contains(strings.ToLower(key), "env"))
		}
	case []any:
		for _, item := range value {
			e.recordEnvironment(o, item, inList)
		}
	}
}

func (e literalScanner) recordLiteral(o *object.Object, what, name, value string) {
	meaning := fmt.Sprintf("the value of the %s %s in the %s", what, name, describe(o.Ref()))
	from := newSource(meaning, o.Kind, o.Namespace, o.Name, name)
	from.id += "\n" + value // Two containers may give one name different values.
	isSecretsName := e.get(secretKind, o.Namespace, value) != nil && strings.HasSuffix(strings.ToLower(name), "secret")
	if passwordName.MatchString(name) && !notPassword.MatchString(strings.TrimSpace(value)) && !isSecretsName {
		e.redactor.record(from, value, true)
		return
	}
	for _, found := range urlPassword.FindAllStringSubmatch(value, -1) {
		if password := found[1]; !notPassword.MatchString(password) && len(e.redactor.find(password, true)) == 0 {
			e.redactor.add(innerSecret(from, "the password of the URL", password, true))
		}
	}
}
