package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// This file has the helpers for a lab's terminals and editor.

const (
	frontConsole = ".console:not([inert])"
	frontLine    = frontConsole + " textarea[aria-describedby]"
)

// waitForOutput waits for text on the screen of the terminal in front.
// It ignores white space, because a long line continues in the next row.
func (b *browser) waitForOutput(text string) {
	b.t.Helper()
	b.waitFor(`document.querySelector("%s .xterm-rows").textContent.replaceAll(/\s/g, "").includes(%q)`,
		frontConsole, strings.Join(strings.Fields(text), ""))
}

func (b *browser) waitForLine(text string) {
	b.t.Helper()
	b.waitFor("document.querySelector(%q).value === %q", frontLine, text)
}

func (b *browser) waitForPrompt(prompt string) {
	b.t.Helper()
	b.waitFor(`document.activeElement.matches(%q) && document.activeElement.previousSibling.textContent === %q`,
		frontLine, prompt)
}

// run waits for a prompt, and types a line.
func (b *browser) run(line string) {
	b.t.Helper()
	b.waitForPrompt("$ ")
	b.key(line + kb.Enter)
}

// paste puts some lines into the terminal at once, and runs them.
func (b *browser) paste(lines string) {
	b.click(frontConsole)
	b.waitForPrompt("$ ")
	b.insert(strings.TrimSpace(lines))
	b.key(kb.Enter)
}

func (b *browser) waitForEditor() { b.waitFor("document.activeElement.matches('.cm-content')") }

func (b *browser) typeInEditor(text string) {
	b.t.Helper()
	b.click(".cm-line")
	b.ctrl('a')
	b.insert(text)
	b.waitForText(".cm-content", text)
}

func openPlayground(t *testing.T) *browser {
	b := launch(t, 1440, 900, false)
	b.do(chromedp.Navigate(serve(t, newApp(t))))
	b.click(`a[href="/playground"]`)
	b.waitForText(".cm-content", "CustomResourceDefinition")
	b.click(frontConsole)
	return b
}
