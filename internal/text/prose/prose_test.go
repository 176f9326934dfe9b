package prose_test

import (
	"slices"
	"strings"
	"testing"

	"oplab/internal/text/prose"
)

func TestTermsBecomeButtons(t *testing.T) {
	text, err := prose.Render("Two [[pods|Pod]] and an\n[[API server]], but not `[[code]]`.")
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"pod", "api-server"}; !slices.Equal(text.Terms, want) {
		t.Errorf("terms: got %v, want %v", text.Terms, want)
	}
	if want := `popovertarget="term-pod">pods</button>`; !strings.Contains(text.HTML, want) {
		t.Errorf("no %s in %s", want, text.HTML)
	}
	if want := "Two pods and an API server, but not [[code]]."; text.Plain != want {
		t.Errorf("plain: got %q, want %q", text.Plain, want)
	}
}

func TestMarkdownCannotCarryScript(t *testing.T) {
	for _, source := range []string{
		"<script>alert(1)</script>",
		"<img src=x onerror=alert(1)>",
		"[go](javascript:alert(1))",
		`[[<script>|"><script>]]`,
	} {
		text, err := prose.Render(source)
		if err != nil {
			t.Fatal(err)
		}
		for _, live := range []string{"<script", "<img", "javascript:"} {
			if strings.Contains(text.HTML, live) {
				t.Errorf("%s became %s", source, text.HTML)
			}
		}
	}
}

func TestHighlightKeepsEveryCharacter(t *testing.T) {
	lines, err := prose.Highlight("spec: # wanted\r\n  size: 3\r\n", []string{"size:"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, line := range lines {
		text := map[bool]string{true: "*"}[line.Marked]
		for _, span := range line.Spans {
			text += span.Text
			if span.Class != "" {
				text += "<" + span.Class + ">"
			}
		}
		got = append(got, text)
	}
	if want := []string{"spec<key>: # wanted<comment>", "*  size<key>: 3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyAnShBlockIsACommand(t *testing.T) {
	text, err := prose.Render("Try:\n\n```sh\necho \"<b>\" 100%\n```\n\n```\nkind create cluster\n```")
	if err != nil {
		t.Fatal(err)
	}
	want := "<p>Try:</p>\n" + `<div class="command">` +
		`<pre><code><span>echo</span> <span>&#34;&lt;b&gt;&#34;</span> <span>100%</span></code></pre>` +
		`<button type="button" title="Run" aria-label="Run echo &#34;&lt;b&gt;&#34; 100%"></button></div>` +
		`<pre><code>kind create cluster</code></pre>`
	if text.Inline() != want {
		t.Errorf("got %s", text.Inline())
	}
}
