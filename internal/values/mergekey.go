package values

import (
	"slices"
)

func (e *entry) isMerge() bool { return e.key != nil && !e.key.typed && e.key.value == "<<" }

// mergedMaps returns what a merge key names, the strongest first.
func (e *entry) mergedMaps() []*node {
	value := e.value.resolved()
	if !value.isList() {
		return []*node{value}
	}
	maps := make([]*node, len(value.entries))
	for i, item := range value.entries {
		maps[i] = item.value.resolved()
	}
	return maps
}

// brings returns the field with a key that a merge key supplies, or nil.
func (e *entry) brings(key string) *entry {
	if !e.isMerge() {
		return nil
	}
	for _, merged := range e.mergedMaps() {
		if field := merged.byKey[key]; field != nil {
			return field
		}
	}
	return nil
}

// resolveMerges replaces merge keys by the fields that they bring and that are not overridden.
// Of several merge keys in one map, the later wins, as in Helm.
func resolveMerges(entries []*entry, fieldsOf func(*node) []*entry) []*entry {
	if !slices.ContainsFunc(entries, (*entry).isMerge) {
		return entries
	}
	taken := map[string]bool{}
	for _, e := range entries {
		taken[e.key.value] = true
	}
	fields := make([][]*entry, len(entries))
	for i, e := range slices.Backward(entries) {
		if !e.isMerge() {
			fields[i] = []*entry{e}
			continue
		}
		for _, merged := range e.mergedMaps() {
			for _, field := range fieldsOf(merged) {
				if !taken[field.key.value] {
					taken[field.key.value] = true
					fields[i] = append(fields[i], field)
				}
			}
		}
	}
	return slices.Concat(fields...)
}

// keysAboveMerges maps each of a map's own entries to the field of that name which a merge key below it brings.
// YAML gives such a key its own value, and the parser of Helm and kubectl gives it the merged one.
func (n *node) keysAboveMerges() map[*entry]*entry {
	if !slices.ContainsFunc(n.entries, (*entry).isMerge) {
		return nil
	}
	contested, below := map[*entry]*entry{}, map[string]*entry{}
	for _, e := range slices.Backward(n.entries) {
		if !e.isMerge() {
			if field := below[e.key.value]; field != nil {
				contested[e] = field
			}
			continue
		}
		for _, field := range resolveMerges([]*entry{e}, func(merged *node) []*entry { return merged.fields }) {
			if below[field.key.value] == nil {
				below[field.key.value] = field
			}
		}
	}
	return contested
}

// hasUnportableMerges reports whether some YAML reader would refuse or misread a map's merge keys.
func (n *node) hasUnportableMerges() bool {
	first := slices.IndexFunc(n.entries, (*entry).isMerge)
	return first >= 0 && (slices.ContainsFunc(n.entries[first+1:], (*entry).isMerge) || len(n.keysAboveMerges()) > 0)
}

// flatten writes out the fields that a map's merge keys bring, each in the place of the key that brings it.
func (e *editor) flatten(holder *entry) {
	n := holder.value
	written, idle := map[*entry]bool{}, map[*entry]bool{}
	for _, merge := range slices.Backward(n.entries) {
		if !merge.isMerge() {
			continue
		}
		var brought []*entry
		for _, field := range resolveMerges([]*entry{merge}, func(merged *node) []*entry { return merged.fields }) {
			if n.byKey[field.key.value] == field && !written[field] {
				written[field] = true
				brought = append(brought, field)
			}
		}
		if len(brought) == 0 {
			idle[merge] = true
			continue
		}
		e.replaced[merge] = brought
		text := e.flowEntries(brought, ", ")
		if !n.isFlow() {
			margin := column(e.text, merge.start)
			text = indent(e.block(collection(n.kind, brought...)), margin)[margin:]
		}
		e.splice(merge.start, merge.value.end, text)
	}
	e.remove(holder, func(other *entry) bool { return idle[other] })
}
