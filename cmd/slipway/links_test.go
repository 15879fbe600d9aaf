package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ +(.*?) *$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchorOf returns the anchor that GitHub gives a heading.
func anchorOf(heading string) string {
	words := markdownLink.ReplaceAllString(heading, "")
	words = notInAnchor.ReplaceAllString(strings.ToLower(words), "")
	return strings.ReplaceAll(words, " ", "-")
}

// anchorsIn returns the anchors of a page's headings. A repeated one gets a number, as on GitHub.
func anchorsIn(page []byte) (anchors []string) {
	seen := map[string]int{}
	for _, match := range headingLine.FindAllSubmatch(codeBlock.ReplaceAll(page, nil), -1) {
		anchor := anchorOf(string(match[1]))
		if seen[anchor] == 0 {
			anchors = append(anchors, anchor)
		} else {
			anchors = append(anchors, fmt.Sprintf("%s-%d", anchor, seen[anchor]))
		}
		seen[anchor]++
	}
	return anchors
}

// brokenLinks returns the relative links of a page that lead to no file or to no heading.
func brokenLinks(t *testing.T, files fs.FS, page string) (broken []string) {
	text, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}
	prose := codeSpan.ReplaceAll(codeBlock.ReplaceAll(text, nil), nil)
	for _, match := range markdownLink.FindAllSubmatch(prose, -1) {
		if link := string(match[1]); !resolves(files, page, link) {
			broken = append(broken, link)
		}
	}
	return broken
}

func resolves(files fs.FS, page, link string) bool {
	address, err := url.Parse(link)
	if err != nil {
		return false
	}
	if address.IsAbs() {
		return true
	}
	file := page
	if address.Path != "" {
		file = path.Join(path.Dir(page), address.Path)
	}
	if address.Fragment == "" {
		_, err := fs.Stat(files, file)
		return err == nil
	}
	text, err := fs.ReadFile(files, file)
	return err == nil && slices.Contains(anchorsIn(text), address.Fragment)
}

func TestEveryLinkInTheDocsResolves(t *testing.T) {
	t.Parallel()
	repository := os.DirFS("../..")
	pages := []string{"README.md"}
	err := fs.WalkDir(repository, "docs", func(file string, _ fs.DirEntry, err error) error {
		if path.Ext(file) == ".md" {
			pages = append(pages, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		for _, link := range brokenLinks(t, repository, page) {
			t.Errorf("%s: the link to %s is broken", page, link)
		}
	}
}

func TestALinkToAMissingFileOrHeadingIsFound(t *testing.T) {
	t.Parallel()
	const good = "# Own\n[a](#own) [b](../b.md#the-set-flag) [c](../b.md#twice-1) [d](https://example.com/x) `[e](code.md)`\n"
	const bad = "[f](missing.md) ![g](missing.png) [h](#other) [i](../b.md#comment)\n"
	files := fstest.MapFS{
		"docs/a.md": {Data: []byte(good + bad)},
		"b.md":      {Data: []byte("# The `set` flag\n## Twice\n## Twice\n```sh\n# comment\n```\n")},
	}
	want := []string{"missing.md", "missing.png", "#other", "../b.md#comment"}
	if got := brokenLinks(t, files, "docs/a.md"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
