package view

import (
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"k8s.io/utils/lru"
)

// descriptions reads Markdown without HTML, so that <cluster-name> stays text, and without headings, which would upset the page's.
var descriptions = goldmark.New(goldmark.WithParser(parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewEmphasisParser(), 500),
		util.Prioritized(extension.NewLinkifyParser(), 999),
	),
	parser.WithASTTransformers(util.Prioritized(webLinksOnly{}, 100)),
)))

// webLinksOnly turns images, and links to anything but a web address, into their text. Other links open beside the form.
type webLinksOnly struct{}

func (webLinksOnly) Transform(document *ast.Document, reader text.Reader, _ parser.Context) {
	var visit func(node ast.Node)
	visit = func(node ast.Node) {
		for child := node.FirstChild(); child != nil; {
			next := child.NextSibling()
			visit(child)
			child = next
		}
		var address []byte
		switch link := node.(type) {
		case *ast.Image:
		case *ast.Link:
			address = link.Destination
		case *ast.AutoLink:
			address = link.URL(reader.Source())
			if !isWebAddress(string(address)) {
				link.AppendChild(link, ast.NewString(link.Label(reader.Source())))
			}
		default:
			return
		}
		if isWebAddress(string(address)) {
			node.SetAttributeString("target", "_blank")
			node.SetAttributeString("rel", "noreferrer")
			return
		}
		parent := node.Parent()
		for node.HasChildren() {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
		parent.RemoveChild(parent, node)
	}
	visit(document)
}

func isWebAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

// renderedDescriptions caches the HTML of descriptions, since a form is rendered on every keystroke.
var renderedDescriptions = lru.New(4096)

func markdownToHTML(source string) string {
	if cached, found := renderedDescriptions.Get(source); found {
		return cached.(string)
	}
	var out strings.Builder
	_ = descriptions.Convert([]byte(source), &out) // Only a writer can fail, and this one does not.
	rendered := strings.TrimSpace(out.String())
	renderedDescriptions.Add(source, rendered)
	return rendered
}

// markdown shows a description from a schema or a template.
func markdown(source string) templ.Component { return templ.Raw(markdownToHTML(source)) }

var anyTag = regexp.MustCompile(`<[^>]*>`)

// plainText returns a description without its Markdown, for where there is only room for a line.
func plainText(source string) string {
	return html.UnescapeString(anyTag.ReplaceAllString(markdownToHTML(source), ""))
}
