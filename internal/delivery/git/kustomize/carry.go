package kustomize

import (
	"maps"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// carry makes on own the change that leads from before to after, and leaves the rest of it.
func carry(own, before, after any) any {
	if reflect.DeepEqual(before, after) {
		return own
	}
	switch after := after.(type) {
	case embedded:
		was, _ := before.(embedded)
		if own, ok := own.(embedded); ok {
			return embedded{own.key, carryFields(own.values, was.values, after.values)}
		}
	case map[string]any:
		fields, _ := own.(map[string]any)
		was, _ := before.(map[string]any)
		return carryFields(fields, was, after)
	case []any:
		items, _ := own.([]any)
		was, _ := before.([]any)
		return carryItems(items, was, after)
	}
	return after
}

func carryFields(own, before, after map[string]any) map[string]any {
	carried := map[string]any{}
	maps.Copy(carried, own)
	for key, was := range before {
		if _, stays := after[key]; stays {
			continue
		}
		delete(carried, key)
		// A map that goes may hold others' fields too, as labels do.
		fields, _ := own[key].(map[string]any)
		if gone, isMap := was.(map[string]any); isMap {
			if rest := carryFields(fields, gone, nil); len(rest) > 0 {
				carried[key] = rest
			}
		}
	}
	for key, value := range after {
		if was, had := before[key]; !had || !reflect.DeepEqual(was, value) {
			carried[key] = carry(own[key], was, value)
		}
	}
	return carried
}

func carryItems(own, before, after []any) []any {
	ownNames, ownNamed := namesOf(own)
	wasNames, wasNamed := namesOf(before)
	nowNames, nowNamed := namesOf(after)
	carried := slices.Clone(after)
	if len(own) == 0 || !ownNamed || !wasNamed || !nowNamed {
		if len(own) == len(before) && len(own) == len(after) {
			for i := range after {
				carried[i] = carry(own[i], before[i], after[i])
			}
		}
		return carried
	}
	order := nowNames
	if !slices.Equal(ownNames, wasNames) {
		// The files have an order of their own, or further items.
		order = slices.DeleteFunc(slices.Clone(ownNames), func(name string) bool { return slices.Contains(wasNames, name) && !slices.Contains(nowNames, name) })
		for _, name := range nowNames {
			if !slices.Contains(order, name) && !reflect.DeepEqual(named(before, name), named(after, name)) {
				order = append(order, name)
			}
		}
	}
	carried = carried[:0]
	for _, name := range order {
		if item := named(own, name); item != nil {
			carried = append(carried, carry(item, named(before, name), named(after, name)))
		} else {
			carried = append(carried, named(after, name))
		}
	}
	return carried
}

// namesOf returns the items' names, if each has one of its own.
func namesOf(items []any) (names []string, allNamed bool) {
	for _, item := range items {
		name := nameOf(item)
		if name == "" || slices.Contains(names, name) {
			return nil, false
		}
		names = append(names, name)
	}
	return names, true
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func named(items []any, name string) any {
	if i := slices.IndexFunc(items, func(item any) bool { return nameOf(item) == name }); i >= 0 {
		return items[i]
	}
	return nil
}

// Clashes lists the fields to which a rendered object gives another value than a built one.
// A field that either leaves out is no clash, nor is a name that stands for the one in aliases.
func Clashes(rendered, built Object, aliases map[string]string) (paths []cluster.Path) {
	var compare func(at cluster.Path, ours, theirs any)
	compare = func(at cluster.Path, ours, theirs any) {
		switch ours := ours.(type) {
		case nil, embedded:
		case map[string]any:
			fields, _ := theirs.(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(ours)) {
				compare(at.Key(key), ours[key], fields[key])
			}
		case []any:
			items, _ := theirs.([]any)
			_, byName := namesOf(items)
			for i, item := range ours {
				if byName {
					compare(at.Index(i), item, named(items, nameOf(item)))
				} else if i < len(items) {
					compare(at.Index(i), item, items[i])
				}
			}
		default:
			text, _ := ours.(string)
			if alias, renamed := aliases[text]; theirs != nil && ours != "" && ours != theirs && (!renamed || alias != theirs) {
				paths = append(paths, at)
			}
		}
	}
	compare("", rendered.opened(), built.opened())
	return paths
}
