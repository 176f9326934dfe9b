package posix

import "testing"

func TestCompile(t *testing.T) {
	basic, extended := Syntax{}, Syntax{Extended: true}
	for _, test := range []struct {
		syntax              Syntax
		pattern, text, want string
	}{
		{basic, `a+`, "aa+", "a+"},
		{basic, `a\+`, "aa+", "aa"},
		{basic, `a$b`, "a$b", "a$b"},
		{basic, `\(a$\)`, "a a", "a"},
		{basic, `[\n]*`, `\n`, `\n`},
		{extended, `a|ab`, "ab", "ab"},
		{extended, `a{,2}`, "aaa", "aa"},
		{extended, `a*?`, "aaa", "aaa"},
	} {
		compiled, err := test.syntax.Compile(test.pattern, false)
		if err != nil {
			t.Errorf("%s: %v", test.pattern, err)
		} else if got := compiled.FindString(test.text); got != test.want {
			t.Errorf("%s matched %q in %q, want %q", test.pattern, got, test.text, test.want)
		}
	}
}

func TestCompileRefusesBadPatterns(t *testing.T) {
	for _, pattern := range []string{`\(a`, `a\)`, `[a`, `a\`, `\(a\)\1`, `[:space:]`} {
		if _, err := (Syntax{}).Compile(pattern, false); err == nil {
			t.Errorf("%s was accepted", pattern)
		}
	}
}
