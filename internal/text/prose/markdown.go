// Package prose turns a lesson's Markdown and YAML into HTML that is safe to put in a page.
package prose

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Text is Markdown in its two output forms.
type Text struct {
	HTML string
	// Plain is for announcing to a screen reader.
	Plain string
	// Terms are the glossary entries that the text refers to, by [Slug].
	Terms []string
	// Code holds the code in the text that may be a shell line: each block marked sh, and each code span.
	Code []Code
}

// Code is a block or a span of code.
type Code struct {
	Text string
	// Fails is true for a block marked "sh fails".
	Inline, Fails bool
}

// Inline returns the HTML without the enclosing <p> element, if the text is a single paragraph.
func (t Text) Inline() string {
	inner, _ := strings.CutPrefix(strings.TrimSpace(t.HTML), "<p>")
	if inner, rest, found := strings.Cut(inner, "</p>"); found && rest == "" && strings.HasPrefix(t.HTML, "<p>") {
		return inner
	}
	return t.HTML
}

// By default, goldmark leaves out raw HTML and links to scripts.
var markdown = goldmark.New(
	goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(termSyntax{}, 100))),
	goldmark.WithRendererOptions(
		renderer.WithNodeRenderers(util.Prioritized(termSyntax{}, 100), util.Prioritized(codeBlocks{}, 100)),
	),
)

// Render reads Markdown in which [[term]] or [[shown words|term]] opens a glossary entry.
func Render(source string) (Text, error) {
	data := []byte(source)
	document := markdown.Parser().Parse(text.NewReader(data))
	var rendered Text
	var plain strings.Builder
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *term:
			rendered.Terms = append(rendered.Terms, node.slug)
			plain.WriteString(node.shown + node.after)
		case *ast.Text:
			plain.Write(node.Value(data))
			if node.SoftLineBreak() {
				plain.WriteByte(' ')
			}
		case *ast.CodeSpan:
			rendered.Code = append(rendered.Code, Code{Text: spanText(node, data), Inline: true})
		case *ast.FencedCodeBlock:
			if string(node.Language(data)) == "sh" {
				fails := bytes.HasSuffix(node.Info.Value(data), []byte(" fails"))
				rendered.Code = append(rendered.Code, Code{Text: blockText(node, data), Fails: fails})
			}
		case *ast.Paragraph, *ast.ListItem:
			plain.WriteByte(' ')
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		return Text{}, err
	}
	var out bytes.Buffer
	err = markdown.Renderer().Render(&out, data, document)
	rendered.HTML = out.String()
	rendered.Plain = strings.TrimSpace(plain.String())
	return rendered, err
}

// Slug returns the form of a term that glossary entries are found by.
func Slug(name string) string { return strings.Join(strings.Fields(strings.ToLower(name)), "-") }

type term struct {
	ast.BaseInline
	shown, slug string
	// after is the punctuation that follows the term. It is kept with the term, so that a browser does not wrap it to
	// the next line.
	after string
}

var (
	termKind    = ast.NewNodeKind("Term")
	termPattern = regexp.MustCompile(`^\[\[([^\]|]+)(?:\|([^\]]+))?\]\]([.,:;?)]*)`)
)

func (*term) Kind() ast.NodeKind               { return termKind }
func (t *term) Dump(source []byte, indent int) { ast.DumpHelper(t, source, indent, nil, nil) }

type termSyntax struct{}

func (termSyntax) Trigger() []byte { return []byte{'['} }

func (termSyntax) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	match := termPattern.FindSubmatch(line)
	if match == nil {
		return nil
	}
	reader.Advance(len(match[0]))
	name := match[2]
	if name == nil {
		name = match[1]
	}
	return &term{shown: string(match[1]), slug: Slug(string(name)), after: string(match[3])}
}

func (termSyntax) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(termKind, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (_ ast.WalkStatus, err error) {
		if t := node.(*term); entering {
			const format = `<span class="whole">` +
				`<button type="button" class="term" popovertarget="term-%s">%s</button>%s</span>`
			_, err = fmt.Fprintf(w, format, html.EscapeString(t.slug), html.EscapeString(t.shown), t.after)
		}
		return ast.WalkContinue, err
	})
}
