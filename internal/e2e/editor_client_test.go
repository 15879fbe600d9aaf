package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

func attribute(node *html.Node, name string) (string, bool) {
	i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return node.Attr[i].Val, true
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return text.String()
}

// press posts a page's form as a browser without scripts does, by the first button whose
// text holds the label. Changes are pairs of a control's name and what was typed into it.
func (u user) press(page response, label string, changes ...string) response {
	u.t.Helper()
	document, err := html.Parse(strings.NewReader(page.body))
	must(u.t, err)
	for button := range document.Descendants() {
		if button.Data != "button" || !strings.Contains(textOf(button), label) {
			continue
		}
		form := button
		for form.Data != "form" {
			form = form.Parent
		}
		post := controlsOf(form)
		if name, named := attribute(button, "name"); named {
			value, _ := attribute(button, "value")
			post.Set(name, value)
		}
		for i := 0; i < len(changes); i += 2 {
			post.Set(changes[i], changes[i+1])
		}
		action, own := attribute(button, "formaction")
		if !own {
			action, _ = attribute(form, "action")
		}
		return u.toDraft(u.send(http.MethodPost, action, strings.ReplaceAll(post.Encode(), "%0A", "%0D%0A")))
	}
	u.t.Fatalf("no button says %q in:\n%s", label, page.body)
	return page
}

func controlsOf(form *html.Node) url.Values {
	post := url.Values{}
	for control := range form.Descendants() {
		name, _ := attribute(control, "name")
		kind, _ := attribute(control, "type")
		value, _ := attribute(control, "value")
		_, checked := attribute(control, "checked")
		switch _, disabled := attribute(control, "disabled"); {
		case name == "" || disabled:
		case control.Data == "input" && kind != "file" && (kind != "checkbox" || checked):
			post.Add(name, value)
		case control.Data == "textarea":
			post.Add(name, textOf(control))
		case control.Data == "select":
			for option := range control.ChildNodes() {
				if _, selected := attribute(option, "selected"); option.Data == "option" && (selected || !post.Has(name)) {
					value, _ = attribute(option, "value")
					post.Set(name, value)
				}
			}
		}
	}
	return post
}

// toDraft follows the editor's redirect to a stored draft.
func (u user) toDraft(r response) response {
	u.t.Helper()
	if next := r.header.Get("Location"); strings.Contains(next, "?draft=") {
		return u.send(http.MethodGet, next, "")
	}
	return r
}
