package form

import (
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

func isAt(path cluster.Path, exposed cluster.ExposedField) bool {
	return path.Within(exposed.Path) && len(path.Segments()) == len(exposed.Path.Segments())
}

// expose gives a field the words and the options that the template's owner has for it.
func (t *Tree) expose(f *Field) {
	at := slices.IndexFunc(t.Exposed, func(exposed cluster.ExposedField) bool { return isAt(f.Path, exposed) })
	if at < 0 {
		return
	}
	exposed := t.Exposed[at]
	f.Exposed = true
	// The owner offers this entry, and not the map that it is in.
	f.IsEntry, f.IsItem = false, false
	if exposed.Title != "" {
		f.Label = exposed.Title
	}
	if exposed.Help != "" {
		f.Description = exposed.Help
	}
	f.Description = strings.TrimSpace(f.Description + " " + bounds(exposed))
	for _, text := range exposed.Enum {
		f.allowed = append(f.allowed, schema.Option{Value: values.ReadScalar(text, f.types()), Title: text})
	}
}

func bounds(exposed cluster.ExposedField) string {
	switch least, most := exposed.Minimum, exposed.Maximum; {
	case least != nil && most != nil:
		return fmt.Sprintf("From %v to %v.", *least, *most)
	case least != nil:
		return fmt.Sprintf("At least %v.", *least)
	case most != nil:
		return fmt.Sprintf("At most %v.", *most)
	}
	return ""
}

// exposedKeysIn returns the keys of a map that lead to an exposed field, so that those get controls before they have values.
func (t *Tree) exposedKeysIn(path cluster.Path) (keys []string) {
	depth := len(path.Segments())
	for _, exposed := range t.Exposed {
		steps := exposed.Path.Segments()
		if len(steps) > depth && steps[depth].Key != cluster.AnySegment && path.IsAtOrAbove(exposed.Path) {
			keys = append(keys, steps[depth].Key)
		}
	}
	return keys
}

// labelExposed tells apart the fields that one pattern stands for, such as the size of each pool.
func (t *Tree) labelExposed() (fields []*Field) {
	for _, exposed := range t.Exposed {
		matches := slices.DeleteFunc(slices.Collect(t.Root.All()), func(f *Field) bool { return !isAt(f.Path, exposed) })
		for _, f := range matches {
			if len(matches) > 1 {
				f.Label += " (" + f.holderLabel() + ")"
			}
		}
		fields = append(fields, matches...)
	}
	return fields
}

func (f *Field) holderLabel() string {
	for outer := f.Parent; outer != nil; outer = outer.Parent {
		if outer.IsItem || outer.IsEntry {
			return outer.Label
		}
	}
	return f.segment.Key
}

// isClosed reports whether the form has no control for a field, as the template does not offer it.
func (f *Field) isClosed() bool {
	for outer := f; outer != nil; outer = outer.Parent {
		if outer.Exposed {
			return false
		}
	}
	return f.tree.Restricted
}
