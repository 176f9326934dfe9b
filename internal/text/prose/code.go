package prose

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

var word = regexp.MustCompile(`\S+`)

// codeBlocks renders fenced code blocks. A block marked sh is a command, with a Run button that only a lab shows.
type codeBlocks struct{}

func (codeBlocks) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindFencedCodeBlock, renderCodeBlock)
}

func renderCodeBlock(w util.BufWriter, source []byte, node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	code := blockText(node, source)
	if string(node.(*ast.FencedCodeBlock).Language(source)) == "sh" {
		_, err = w.WriteString(Command(code))
	} else {
		_, err = fmt.Fprintf(w, `<pre><code>%s</code></pre>`, html.EscapeString(code))
	}
	return ast.WalkContinue, err
}

func blockText(block ast.Node, source []byte) string {
	return strings.TrimRight(string(block.Lines().Value(source)), "\n")
}

func spanText(span *ast.CodeSpan, source []byte) string {
	var text []byte
	for part := span.FirstChild(); part != nil; part = part.NextSibling() {
		text = append(text, part.(*ast.Text).Value(source)...)
	}
	return strings.ReplaceAll(string(text), "\n", " ")
}

// Command returns the HTML of a shell line, with a button that runs it.
func Command(line string) string {
	code := html.EscapeString(line)
	const format = `<div class="command"><pre><code>%s</code></pre>` +
		`<button type="button" title="Run" aria-label="Run %s"></button></div>`
	return fmt.Sprintf(format, word.ReplaceAllStringFunc(code, keepWhole), code)
}

// keepWhole wraps a word in an element, so that a narrow column does not break a flag at its hyphens. A URL is not
// wrapped, because it may be too long for one line.
func keepWhole(word string) string {
	if strings.Contains(word, "://") {
		return word
	}
	return "<span>" + word + "</span>"
}
