package plan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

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
func explainReplacedList(d *values.Document, list cluster.Path, types values.Types, defaults map[string]any, flag string) string {
	lost := map[cluster.Path]any{}
	var assignments []string
	for path, value := range values.LeavesWithin(list, defaults) {
		if !d.Has(path) {
			lost[path] = value
			assignments = append(assignments, setPathEscaper.Replace(string(path))+"="+setSyntax(value))
		}
	}
	const replaced = "is a list, so as in Helm, setting one item replaces the whole default list. To keep the rest, "
	suggestion := strings.Join(assignments, ",")
	switch {
	case len(lost) == 0:
		return ""
	case len(lost) > maxSuggestedSets || strings.ContainsFunc(suggestion, unicode.IsControl) || !setsExactly(suggestion, lost, types):
		return replaced + "write the whole list in a values file"
	}
	quoted := "'" + strings.ReplaceAll(suggestion, "'", `'\''`) + "'"
	return replaced + "put this first: " + flag + " " + quoted
}

// setsExactly reports whether assignments give the wanted values. Some cannot be typed, such as the string "12" where there is no schema.
func setsExactly(assignments string, want map[cluster.Path]any, types values.Types) bool {
	trial, _ := values.Parse("", "")
	if problems := applySets(trial, []string{assignments}, types, values.Underlay{}, cluster.InValues); len(problems) > 0 {
		return false
	}
	return reflect.DeepEqual(maps.Collect(values.Walk(trial.Data(types))), want)
}

var (
	setEscaper     = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`)
	setPathEscaper = strings.NewReplacer(",", `\,`, "=", `\=`)
)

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

// copyChosenLists gives the values each of the template's own lists in which --set names an item, so that the rest of the list stays.
// Unlike a chart's defaults, those lists are not Helm's to replace.
func (b *builder) copyChosenLists() {
	if len(b.chosen) == 0 {
		return
	}
	for _, rest := range b.in.Set {
		for rest != "" {
			var path cluster.Path
			path, _, rest, _ = cutAssignment(rest, b.schema) // applySets reports it.
			if list, found := replacedList(b.values, path, b.below); found && b.isChosen(list) {
				items, _ := values.Get(b.below, list)
				if err := b.values.Set(list, items); err != nil {
					b.Problems.Add(list, "%v", err)
				}
			}
		}
	}
}
