package values

import (
	"maps"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// Patch makes the changes that lead from one state of some data to another, and keeps all else that the document says.
func (d *Document) Patch(from, to map[string]any) error {
	patched := d.Clone()
	err := patched.patch("", from, to)
	if err == nil {
		*d = *patched
	}
	return err
}

func (d *Document) dataAt(path cluster.Path) any {
	if found := d.find(path); found != nil {
		return found.value.data("", nil)
	}
	return nil
}

func (d *Document) patch(at cluster.Path, from, to any) error {
	if reflect.DeepEqual(from, to) {
		return nil
	}
	if err := d.ExpandAliases(at); err != nil {
		return err
	}
	untouched := reflect.DeepEqual(d.dataAt(at), from)
	fromFields, _ := from.(map[string]any)
	if toFields, isMap := to.(map[string]any); len(d.Keys(at)) > 0 && (isMap || to == nil && fromFields != nil && !untouched) {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(fromFields)), maps.Keys(toFields))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if err := d.patch(at.Key(key), fromFields[key], toFields[key]); err != nil {
				return err
			}
		}
		if to != nil || len(d.Keys(at)) > 0 {
			return nil
		}
	}
	if to == nil {
		return d.Delete(at)
	}
	fromItems, _ := from.([]any)
	if toItems, isList := to.([]any); isList && d.Has(at.Index(0)) {
		// Item by item keeps the most, but does not follow a change of order.
		if err := d.patchItems(at, fromItems, toItems); err != nil || !untouched {
			return err
		}
	}
	return d.Set(at, to)
}

func (d *Document) patchItems(at cluster.Path, from, to []any) error {
	for _, item := range slices.Concat(from, to) {
		written, _ := d.dataAt(at).([]any)
		here, was, next := IndexOfItem(written, item), IndexOfItem(from, item), IndexOfItem(to, item)
		var err error
		switch {
		case next < 0 && here >= 0:
			err = d.Delete(at.Index(here))
		case next < 0:
		case here < 0:
			err = d.Set(at.Index(len(written)), to[next])
		case was >= 0:
			err = d.patch(at.Index(here), from[was], to[next])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// IndexOfItem finds an item of a list by its name or, if it has none, by all that it holds.
func IndexOfItem(items []any, item any) int {
	identity := func(item any) any {
		if fields, _ := item.(map[string]any); fields["name"] != nil {
			return map[string]any{"name": fields["name"]}
		}
		return item
	}
	return slices.IndexFunc(items, func(other any) bool { return reflect.DeepEqual(identity(other), identity(item)) })
}
