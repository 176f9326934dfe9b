package pattern

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text  string
		plain, asAPath bool
	}{
		{"", "", true, true},
		{"team-*", "team-a", true, true},
		{"team-*", "my-team-a", false, false},
		{"https://github.com/*", "https://github.com/a/b", true, false},
		{"https://github.com/**", "https://github.com/a/b", true, true},
		{"a?c", "a/c", true, false},
		{"a.c", "abc", false, false},
		{"{dev,test}-[0-9]", "test-1", true, true},
		{"{dev,test}-[!0-9]", "test-1", false, false},
		{"a,b", "a", false, false},
		{`\*`, "*", true, true},
		{"{a", "a", false, false},
		{"[a", "a", false, false},
		{strings.Repeat("*a", 200) + "b", strings.Repeat("a", 400), false, false},
	} {
		if got := Match(c.pattern, c.text); got != c.plain {
			t.Errorf("Match(%q, %q) = %v", c.pattern, c.text, got)
		}
		if got := MatchPath(c.pattern, c.text); got != c.asAPath {
			t.Errorf("MatchPath(%q, %q) = %v", c.pattern, c.text, got)
		}
	}
}

func TestNormalizeURL(t *testing.T) {
	for address, want := range map[string]string{
		" https://GitHub.com/A/b.git ": "https://github.com/a/b",
		"git@github.com:a/b.git":       "git@github.com/a/b",
		"ssh://git@github.com/a/b":     "git@github.com/a/b",
		"https://github.com/a/*":       "https://github.com/a/*",
		"*":                            "*",
		"https://%":                    "",
	} {
		if got := NormalizeURL(address); got != want {
			t.Errorf("NormalizeURL(%q) = %q, want %q", address, got, want)
		}
	}
}
