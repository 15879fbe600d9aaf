package view

import "testing"

func TestDescriptionsAreMarkdownWithoutHTMLAndWithWebLinksOnly(t *testing.T) {
	const beside = ` target="_blank" rel="noreferrer"`
	for source, want := range map[string]string{
		"Use **two** of `a<b`":              "<p>Use <strong>two</strong> of <code>a&lt;b</code></p>",
		"[docs](https://example.com/a?b&c)": `<p><a href="https://example.com/a?b&amp;c"` + beside + `>docs</a></p>`,
		"See https://example.com.":          `<p>See <a href="https://example.com"` + beside + `>https://example.com</a>.</p>`,
		"<name>-api <script>x</script>":     "<p>&lt;name&gt;-api &lt;script&gt;x&lt;/script&gt;</p>",
		"[a](javascript:x) [b](/logout) [*c*](//example.com) <mailto:d@example.com>": "<p>a b <em>c</em> mailto:d@example.com</p>",
		"![chart](https://example.com/a.png)":                                        "<p>chart</p>",
		"# One of\n- a\n- b":                                                         "<p># One of</p>\n<ul>\n<li>a</li>\n<li>b</li>\n</ul>",
	} {
		if got := markdownToHTML(source); got != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
	if got := plainText("A `<b>` [link](https://example.com)"); got != "A <b> link" {
		t.Errorf("the plain text is %q", got)
	}
}
