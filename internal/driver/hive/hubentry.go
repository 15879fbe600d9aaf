package hive

import (
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// PatternEntry is one ClusterDeployment or ClusterPool as the Validated Patterns chart's values-hub.yaml lists it.
type PatternEntry struct {
	Name, Group string
	// Labels are the group's. There are none if the chart's own label applies.
	Labels map[string]string

	section string
	values  *values.Document
}

var (
	comment          = regexp.MustCompile(`(?m)(?:^|[ \t])(#[^\r\n]*)`)
	trailingComments = regexp.MustCompile(`(?:\n[ \t]*(?:#.*)?)+$`)
)

// ReadPatternEntry parses the single entry in a text that PatternEntry.Text wrote.
func ReadPatternEntry(text string) (PatternEntry, error) {
	file, err := ParsePatternFile(text)
	if err != nil {
		return PatternEntry{}, err
	}
	for at := range file.entries() {
		return file.entry(at), nil
	}
	return PatternEntry{}, errors.New("it holds no cluster")
}

// Text returns a values file that holds only this entry.
func (e PatternEntry) Text() string {
	text := "clusterGroup:\n  " + groupsKey + ":\n    - " + strings.TrimLeft(indented(e.groupText(""), 6), " ")
	return text + indented(e.sectionText(""), 6)
}

// groupText returns the YAML of the entry's group, with a comment beside its first key.
func (e PatternEntry) groupText(remark string) string {
	text := strings.TrimSuffix(values.Marshal(map[string]any{"name": e.Group}), "\n") + remark + "\n"
	var labels []any
	for _, key := range slices.Sorted(maps.Keys(e.Labels)) {
		labels = append(labels, map[string]any{"name": key, "value": e.Labels[key]})
	}
	if len(labels) > 0 {
		text += values.Marshal(map[string]any{"acmlabels": labels})
	}
	return text
}

func (e PatternEntry) sectionText(remark string) string {
	key := strings.TrimSuffix(values.Marshal(e.Name), "\n")
	return e.section + ":" + remark + "\n  " + key + ":\n" + indented(e.values.Text(), 4)
}

func indented(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", width))
		}
		out.WriteString(line)
	}
	return out.String()
}

// IsFor reports whether the entry is in one of an org's groups.
func (e PatternEntry) IsFor(env driver.Env) bool {
	groups, _ := groupsOf(env) // Rendering reports faulty settings.
	return slices.Contains(groups, e.Group)
}

// SameValues reports whether two entries differ in no more than how they are laid out.
func (e PatternEntry) SameValues(other PatternEntry) bool {
	sameData := reflect.DeepEqual(e.values.Data(nil), other.values.Data(nil))
	return sameData && slices.Equal(commentsIn(e.values.Text()), commentsIn(other.values.Text()))
}

func commentsIn(text string) (comments []string) {
	for _, match := range comment.FindAllStringSubmatch(text, -1) {
		comments = append(comments, strings.TrimSpace(match[1]))
	}
	return comments
}

// ownLines returns a subtree without the comments below its last value, which in a shared file may be anyone's.
func ownLines(d *values.Document, at cluster.Path) *values.Document {
	sub := d.Subtree(at)
	trimmed, _ := values.Parse("", trailingComments.ReplaceAllString(sub.Text(), "")+"\n")
	if trimmed == nil || !reflect.DeepEqual(trimmed.Data(nil), sub.Data(nil)) {
		return sub
	}
	return trimmed
}

// asEntry returns a document of values as it reads once it is part of a file.
func asEntry(d *values.Document) *values.Document {
	nested, _ := values.Parse("", "entry:\n"+indented(d.Text(), 2))
	if nested == nil || !reflect.DeepEqual(nested.Data(nil)["entry"], any(d.Data(nil))) {
		// It has a document marker or the like, and loses the comments above its first key along with that.
		nested, _ = values.Parse("", "")
		if nested.CopyFrom("entry", d, "") != nil {
			return d
		}
	}
	return ownLines(nested, "entry")
}
