package kustomize

import (
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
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

// rewrite edits a document at the places where two builds of it differ, and nowhere else.
func rewrite(d *values.Document, at cluster.Path, from, to any) error {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	switch to := to.(type) {
	case embedded:
		was, _ := from.(embedded)
		inner, problems := values.Parse("", d.Scalar(at.Key(to.key)))
		if inner == nil {
			return errors.New(problems[0].String())
		}
		if err := rewrite(inner, "", was.values, to.values); err != nil {
			return err
		}
		return d.Set(at.Key(to.key), inner.Text())
	case map[string]any:
		if was, isMap := from.(map[string]any); isMap {
			return rewriteFields(d, at, was, to)
		}
	case []any:
		// A patch may lack the list, and then takes all of it.
		if was, _ := from.([]any); len(was) > 0 && d.Has(at.Index(len(was)-1)) {
			return rewriteItems(d, at, was, to)
		}
	}
	return errors.Join(d.ExpandAliases(at), d.Set(at, to))
}

func rewriteFields(d *values.Document, at cluster.Path, from, to map[string]any) (err error) {
	for _, key := range slices.Sorted(maps.Keys(to)) {
		if was, had := from[key]; had {
			err = errors.Join(err, rewrite(d, at.Key(key), was, to[key]))
		} else {
			err = errors.Join(err, d.ExpandAliases(at), d.Set(at.Key(key), to[key]))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if _, stays := to[key]; !stays {
			err = errors.Join(err, d.ExpandAliases(at.Key(key)), d.Delete(at.Key(key)))
		}
	}
	return err
}

func rewriteItems(d *values.Document, at cluster.Path, from, to []any) (err error) {
	// Items that go are taken out first, so that the others keep their lines and comments.
	from = slices.Clone(from)
	_, byName := namesOf(from)
	for i, item := range slices.Backward(from) {
		stays := slices.ContainsFunc(to, func(other any) bool { return byName && nameOf(other) == nameOf(item) || reflect.DeepEqual(item, other) })
		if !stays && len(from) > len(to) {
			err, from = errors.Join(err, d.ExpandAliases(at.Index(i)), d.Delete(at.Index(i))), slices.Delete(from, i, i+1)
		}
	}
	for i, item := range to {
		if i < len(from) {
			err = errors.Join(err, rewrite(d, at.Index(i), from[i], item))
		} else {
			err = errors.Join(err, d.ExpandAliases(at), d.Set(at.Index(i), item))
		}
	}
	for range from[min(len(to), len(from)):] {
		err = errors.Join(err, d.ExpandAliases(at.Index(len(to))), d.Delete(at.Index(len(to))))
	}
	return err
}
