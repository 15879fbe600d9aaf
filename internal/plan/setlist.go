package plan

import (
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// maxSuggestedSets is the most assignments that a message spells out.
const maxSuggestedSets = 12

// replacedList returns the default list that an assignment to one of its items replaces, since the document has no such list yet.
func replacedList(d *values.Document, path cluster.Path, defaults map[string]any) (list cluster.Path, found bool) {
	segments := path.Segments()
	firstIndex := slices.IndexFunc(segments, func(segment cluster.PathSegment) bool { return segment.IsIndex })
	if firstIndex < 0 {
		return "", false
	}
	list = list.Join(segments[:firstIndex]...)
	_, hasItems := values.Get(defaults, list.Index(0))
	return list, hasItems && !d.Has(list)
}

// explainReplacedList says which values of a default list were lost, and what to type to keep them. It returns "" if none was.
func explainReplacedList(d *values.Document, list cluster.Path, defaults map[string]any, flag string) string {
	var lost []string
	for path, value := range values.LeavesWithin(list, defaults) {
		if !d.Has(path) {
			lost = append(lost, string(path)+"="+setSyntax(value))
		}
	}
	const replaced = "is a list, so as in Helm, setting one item replaces the whole default list. To keep the rest, "
	switch {
	case len(lost) == 0:
		return ""
	case len(lost) > maxSuggestedSets:
		return replaced + "write the whole list in a values file"
	}
	quoted := "'" + strings.ReplaceAll(strings.Join(lost, ","), "'", `'\''`) + "'"
	return replaced + "put this first: " + flag + " " + quoted
}

var setEscaper = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`)

// setSyntax writes a scalar, an empty map or an empty list as cutAssignment reads it.
func setSyntax(leaf any) string {
	switch leaf.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "{}"
	case []any:
		return "[]"
	}
	return setEscaper.Replace(fmt.Sprint(leaf))
}
