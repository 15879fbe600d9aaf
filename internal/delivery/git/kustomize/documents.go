package kustomize

import (
	"regexp"
	"strings"
)

// part is one document of a file, with the line that opens it.
type part struct{ marker, text string }

var documentStart = regexp.MustCompile(`^---(\s|$)`)

func split(content string) []part {
	parts := []part{{}}
	start, at := 0, 0
	for line := range strings.Lines(content) {
		at += len(line)
		if documentStart.MatchString(line) {
			parts, start = append(parts, part{marker: line}), at
		}
		parts[len(parts)-1].text = content[start:at]
	}
	return parts
}

func join(parts []part) string {
	var content strings.Builder
	for _, p := range parts {
		content.WriteString(p.marker + p.text)
	}
	return content.String()
}
