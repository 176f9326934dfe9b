// Package pattern matches the patterns of an AppProject, as Argo CD does.
//
// A pattern may hold * and ** for any text, ? for one character, [a-z] or [!a-z] for one of a set, and {a,b} for a
// choice. Patterns are turned into regular expressions, so no pattern can make a match take exponential time.
package pattern

import (
	"net/url"
	"regexp"
	"strings"
)

// maxLength is the length of the longest pattern or text that can match.
const maxLength = 512

// Match reports whether a pattern matches the whole text. A malformed pattern matches nothing.
func Match(pattern, text string) bool { return match(pattern, text, ".") }

// MatchPath is like [Match], but only ** matches a slash.
func MatchPath(pattern, text string) bool { return match(pattern, text, "[^/]") }

var token = regexp.MustCompile(`(?s)\*\*|\\.|\[[^\]]+\]|.`)

func match(pattern, text, anyCharacter string) bool {
	if len(pattern) > maxLength || len(text) > maxLength {
		return false
	}
	depth := 0
	expression := token.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "**":
			return ".*"
		case part == "*":
			return anyCharacter + "*"
		case part == "?":
			return anyCharacter
		case part == "{":
			depth++
			return "(?:"
		case part == "," && depth > 0:
			return "|"
		case part == "}" && depth > 0:
			depth--
			return ")"
		case part[0] == '[':
			return strings.Replace(part, "[!", "[^", 1)
		}
		return regexp.QuoteMeta(strings.TrimPrefix(part, `\`))
	})
	matches, _ := regexp.MatchString("^(?:"+expression+")$", text)
	return matches
}

var shortSSHAddress = regexp.MustCompile(`^[^/:]*@[^@]+$`)

// NormalizeURL returns the form in which the addresses of Git repositories are compared, or "" for a malformed address.
// It follows NormalizeGitURL.
func NormalizeURL(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if shortSSHAddress.MatchString(address) {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(strings.TrimSuffix(address, ".git"))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), "ssh://")
}
