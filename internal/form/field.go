package form

import (
	"fmt"
	"iter"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
)

// Kind is the sort of control that a field gets.
type Kind uint8

// The kinds. Group, List and Map hold other fields.
const (
	Text Kind = iota
	Number
	Switch
	Select
	// YAML is a box for whatever no other kind can show.
	YAML
	// Secret has no control: secrets are named elsewhere, never entered.
	Secret
	Group
	List
	Map
)

// Field is one value in a form: a control, or a group, list or map of other fields.
type Field struct {
	Kind        Kind
	Path        cluster.Path
	Label       string
	Description string
	Parent      *Field
	Children    []*Field

	// Value is what the control holds. It is empty while a default applies, except in a Switch.
	Value string
	// Default is the default in words, if there is one.
	Default     string
	Example     string
	Options     []Option
	Suggestions []string
	// Branches are the alternatives of a oneOf or anyOf, and Branch is the one shown.
	Branches []Option
	Branch   string
	// BranchLabel names the key that tells the branches apart, if there is one.
	BranchLabel string

	// Key is set for an entry of a map, whose name the user chooses.
	Key     string
	IsEntry bool
	IsItem  bool
	// TakesEntries is true for a Map, and for a Group that also has keys of the user's choosing.
	TakesEntries bool

	Required   bool
	Locked     bool
	Deprecated bool
	// Immutable says why a field is Locked, if that is because the cluster exists.
	Immutable string
	// Changed is true when the text sets the field to something other than its default.
	Changed bool
	// Inherited is true for a list or map that shows its default.
	Inherited bool
	// Exposed is true for a field that the template's owner has picked for the form.
	Exposed bool
	// Promoted fields are shown ahead of the sections, and left out of them.
	Promoted bool
	// Open is true for a section whose fields are shown, and for an item that shows all of its own.
	Open     bool
	Problems []Finding

	tree    *Tree
	segment cluster.PathSegment
	// node has the chosen branch merged in, and undecided has not.
	node, undecided *schema.Node
	branch          int
	// allowed, if set, takes the place of the schema's options.
	allowed []schema.Option
	source
}

// source is where a field's value comes from.
type source struct {
	// own is what the text holds, if written. Inside an Inherited field, it is that field's default.
	own     any
	written bool
	// baseline is the template's default, which is merged under own. fallback is the schema's default, which is only shown.
	baseline, fallback any
}

// Option is one choice of a Select.
type Option struct {
	Value string
	Label string
}

// ID is the id of the field's control, or of the element that holds its fields.
func (f *Field) ID() string { return f.tree.ID(f.Path) }

// Name returns the name of one of the field's controls.
func (f *Field) Name(role ControlRole) string { return f.tree.control(role, f.Path) }

// Action returns the value of one of the field's buttons.
func (f *Field) Action(verb ButtonAction) string { return f.tree.action(verb, f.Path) }

// ShownValue returns what one of the field's controls holds, and whether that is input which could not be saved.
func (f *Field) ShownValue(role ControlRole) (string, bool) {
	if typed, ok := f.tree.Unsaved[f.Name(role)]; ok {
		return typed, true
	}
	return f.saved(role), false
}

func (f *Field) saved(role ControlRole) string {
	switch role {
	case ValueRole:
		return f.Value
	case KeyRole:
		return f.Key
	case BranchRole:
		return f.Branch
	}
	return ""
}

// HasChildren reports whether the field is a group, list or map, and so has other fields in it.
func (f *Field) HasChildren() bool { return f.Kind >= Group }

// Removable reports whether the field is a list item or map entry that the user may remove.
func (f *Field) Removable() bool { return (f.IsItem || f.IsEntry) && !f.Locked }

// Movable reports whether a list item can move up (-1) or down (1).
func (f *Field) Movable(offset int) bool {
	to := f.segment.Index + offset
	return f.IsItem && !f.Locked && to >= 0 && to < len(f.Parent.Children)
}

// Resettable reports whether the field gets a button that puts it back to its default.
func (f *Field) Resettable() bool {
	// A list replaces its default as a whole, so a field in it has no default to go back to.
	if f.Parent != nil && f.Parent.IsItem && (f.Required || f.Exposed) && f.own != nil {
		return false
	}
	return f.Changed && !f.IsItem && !f.IsEntry && (f.Kind != Group || f.own == nil)
}

// CountChanges counts the changed fields that the field shows.
func (f *Field) CountChanges() (count int) {
	for _, child := range f.Children {
		if !child.Promoted {
			count += child.CountChanges()
		}
	}
	if count == 0 && f.Changed && (f.Kind != Group || f.IsItem || f.IsEntry) {
		return 1
	}
	return count
}

// All yields the field and all below it, parents first.
func (f *Field) All() iter.Seq[*Field] { return func(yield func(*Field) bool) { f.visit(yield) } }

func (f *Field) visit(yield func(*Field) bool) bool {
	if !yield(f) {
		return false
	}
	for _, child := range f.Children {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

// Title returns the field's label with its parent's in front, for search results and lists of problems.
func (f *Field) Title() string {
	switch parent := f.Parent; {
	case f.Exposed || parent == nil || parent.Parent == nil || parent == f.tree.wrapper:
		return f.Label
	case !f.IsItem && !f.IsEntry && includes(f.Label, parent.Label):
		return f.Label
	case parent.IsItem && parent.node.Title == "":
		return parent.Title() + " › " + f.Label
	default:
		return parent.Label + " › " + f.Label
	}
}

// branchValue is the value of a oneOf option. It includes the branch that was shown, which the YAML alone may not tell.
func branchValue(shown, picked int) string { return fmt.Sprintf("%d:%d", shown, picked) }

func parseBranch(value string) (shown, picked int, ok bool) {
	_, err := fmt.Sscanf(value, "%d:%d", &shown, &picked)
	return shown, picked, err == nil
}
