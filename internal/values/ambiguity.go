package values

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	kubeyaml "sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
)

// valueTags are the tags that YAML readers agree on.
var valueTags = []string{"", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}

// Ambiguities refuses the tags and merge keys (<<) that YAML readers disagree on, since the writer may have meant either reading.
// Parse accepts them, so that stored values can still be opened and mended.
func (d *Document) Ambiguities() (problems cluster.Problems) {
	var visit func(cluster.Path, *node)
	visit = func(path cluster.Path, n *node) {
		contested := n.keysAboveMerges()
		for i, e := range n.entries {
			at := e.pathFrom(path, i)
			if message := e.ambiguity(contested[e]); message != "" {
				problems = append(problems, cluster.Problem{Source: e.origin.source, Line: e.origin.line, Path: at, Message: message})
			}
			visit(at, e.value)
		}
	}
	visit("", d.root.value)
	return problems
}

// ambiguity says why readers disagree on an entry, or returns "". rival is the field of that name from a merge key below it, if any.
func (e *entry) ambiguity(rival *entry) string {
	switch {
	case e.hasAmbiguousKeyTag():
		return "has a tag on its key, which YAML readers disagree on: remove the tag"
	case e.value.tag == "!!binary":
		return "has the tag !!binary, which only some YAML readers decode: write the text itself"
	case !slices.Contains(valueTags, e.value.tag):
		return `has a tag, which YAML readers disagree on: remove it, or put the value in quotes if the "!" is part of it`
	case e.isMerge() && e.key.target != nil:
		return "is an alias of <<, which only some YAML readers take for a merge key: write << itself"
	case e.isMerge() && e.value.target != nil && e.value.target.isList():
		return "merges an alias of a list, which Helm cannot read: name each map, as in <<: [*a, *b]"
	case rival != nil && !reflect.DeepEqual(e.value.data("", nil), rival.value.data("", nil)):
		return "is also set by the merge key (<<) below it, and YAML readers disagree on which wins: " +
			"move the << above it, or remove this key"
	}
	return ""
}

func (e *entry) hasAmbiguousKeyTag() bool {
	if e.key == nil || e.key.tag == "" || e.key.tag == "!!str" {
		return false
	}
	// yq writes every merge key as !!merge <<, which means the same without the tag.
	return e.key.tag != "!!merge" || !e.isMerge()
}

// CheckHelmReads reads text with Helm's parser, and refuses it unless that gives the data which was validated.
func CheckHelmReads(text string, validated map[string]any) (problems cluster.Problems) {
	const advice = "write it as plain YAML, without tags, directives, anchors or merge keys"
	var ours, helms map[string]any
	// Helm's numbers come from JSON, so ours go the same way.
	encoded, err := json.Marshal(validated)
	if err == nil {
		err = json.Unmarshal(encoded, &ours)
	}
	if err == nil {
		err = kubeyaml.Unmarshal([]byte(text), &helms)
	}
	if err != nil {
		// The parser's message may quote a value.
		problems.Add("", "Helm cannot read the input: %s", advice)
	} else if path, differs := firstDifference("", ours, helms); differs {
		problems.Add(path, "would be read differently by Helm: %s", advice)
	}
	return problems
}

func firstDifference(at cluster.Path, a, b any) (path cluster.Path, differs bool) {
	first, firstIsMap := a.(map[string]any)
	second, secondIsMap := b.(map[string]any)
	if !firstIsMap || !secondIsMap {
		return at, !reflect.DeepEqual(a, b)
	}
	for _, key := range slices.Sorted(maps.Keys(first)) {
		other, found := second[key]
		if !found {
			return at.Key(key), true
		}
		if path, differs := firstDifference(at.Key(key), first[key], other); differs {
			return path, true
		}
	}
	return at, len(first) != len(second)
}
