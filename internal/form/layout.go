package form

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

const (
	// fewFields is as many fields as can be taken in at a glance, and so need no opening.
	fewFields = 6
	// restPath stands for the section of top-level fields that belong to no other.
	restPath cluster.Path = ".rest"
)

// Layout is the order in which a form shows its fields.
type Layout struct {
	// Essentials are the required and featured fields, shown first. They do not depend on the YAML, so they never move.
	Essentials []*Field
	Sections   []*Field
}

// Arrange sorts the fields into essentials and sections. Call Explain first, so that sections with problems open.
func (t *Tree) Arrange() Layout {
	var layout Layout
	switch {
	case t.Restricted:
		layout.Essentials = t.exposed
		for _, f := range layout.Essentials {
			f.Promoted = true
		}
	case t.Root.Branches != nil || t.Root.TakesEntries && len(t.Root.node.Keys()) == 0:
		layout.Essentials = []*Field{t.Root}
	default:
		layout.Essentials = t.essentials(t.Root, true)
		slices.SortStableFunc(layout.Essentials, func(a, b *Field) int { return a.rank() - b.rank() })
		for _, f := range layout.Essentials {
			f.Promoted = true
		}
		layout.Sections = t.sections()
	}
	for _, f := range slices.Concat(layout.Essentials, layout.Sections) {
		for inner := range f.All() {
			inner.Open = inner.opens()
		}
	}
	return layout
}

// essentials returns the essential fields of a group. It is needed if the defaults hold it, or it is required.
func (t *Tree) essentials(group *Field, needed bool) (found []*Field) {
	for _, f := range group.Children {
		if f.IsEntry || f.Kind == Secret {
			continue
		}
		// A field that is required only because of the current values would come and go, so it is not essential.
		required := needed && !f.Locked && t.alwaysRequired(f)
		mustFill := required && f.lacksDefault()
		switch {
		case slices.ContainsFunc(t.Featured, f.Path.Within):
			found = append(found, f)
		case f.Kind == Group && f.Branches == nil:
			inner := t.essentials(f, required || f.baseline != nil)
			if len(inner) == 0 && mustFill && len(f.Children) > 0 {
				inner = []*Field{f}
			}
			found = append(found, inner...)
		case mustFill || f.rank() >= 0:
			found = append(found, f)
		}
	}
	return found
}

func (t *Tree) alwaysRequired(f *Field) bool {
	if !f.Required {
		return false
	}
	node, segments := t.Schema.Root(), f.Path.Segments()
	for _, segment := range segments[:len(segments)-1] {
		node = node.Child(segment)
	}
	return node.Requires(f.segment.Key)
}

// rank returns the place of the first featured path that leads to or through the field, or -1.
func (f *Field) rank() int { return slices.IndexFunc(f.tree.Featured, f.Path.IsAtOrAbove) }

func (t *Tree) sections() (sections []*Field) {
	top := t.Root.remaining()
	if i := slices.Index(top, t.wrapper); i >= 0 {
		top = slices.Concat(top[:i], t.wrapper.remaining(), top[i+1:])
	}
	rest := &Field{Kind: Group, Path: restPath, Label: "Other settings", tree: t}
	for _, f := range top {
		if f.HasChildren() && !f.IsEntry {
			sections = append(sections, f)
		} else {
			rest.Children = append(rest.Children, f)
		}
	}
	rest.TakesEntries = t.Root.TakesEntries
	if rest.TakesEntries {
		rest.Path = ""
	}
	if len(rest.Children) > 0 || rest.TakesEntries {
		sections = append(sections, rest)
	}
	return sections
}

func (t *Tree) findWrapper() *Field {
	for _, f := range t.Root.Children {
		groups := slices.DeleteFunc(slices.Clone(f.Children), func(child *Field) bool { return child.Kind != Group })
		if f.Kind == Group && f.Branches == nil && !f.TakesEntries && len(groups) > 2 && f.CountControls()*4 > t.Root.CountControls()*3 {
			return f
		}
	}
	return nil
}

// remaining returns the children that are not shown among the essentials.
func (f *Field) remaining() []*Field {
	return slices.DeleteFunc(slices.Clone(f.Children), func(child *Field) bool {
		emptied := child.Kind == Group && !child.TakesEntries && child.Branches == nil && !child.IsItem && !child.IsEntry &&
			len(child.Problems) == 0 && !child.isUnopenedRecursion() && len(child.remaining()) == 0
		return child.Promoted || emptied
	})
}

// CountControls counts the controls, lists and maps that the field shows.
func (f *Field) CountControls() (size int) {
	if f.Kind != Group {
		return 1
	}
	for _, child := range f.Children {
		if !child.Promoted {
			size += child.CountControls()
		}
	}
	return size
}

func (f *Field) opens() bool {
	open, chosen := f.tree.Open[f.Path]
	switch {
	case open:
		return true
	case f.IsItem || f.IsEntry:
		return !f.Foldable()
	case f.HasChildren() && f.HasProblems():
		// The section is remembered as open, so that it does not collapse when the problem is fixed.
		f.tree.Open[f.Path] = true
		return true
	case chosen:
		return false
	case f.Required && f.Parent.Promoted:
		// If it were collapsed, it would hide fields that must be filled in.
		return true
	}
	return f.Promoted || f.Path == "" || f.Kind == Group && f.CountControls() > 0 && f.tree.Root.CountControls() <= fewFields
}

// Visible returns the children to show, and how many more an item or entry shows when it is opened.
func (f *Field) Visible() (shown []*Field, more int) {
	shown = f.remaining()
	if f.Open || f.Kind != Group || !f.IsItem && !f.IsEntry {
		return shown, 0
	}
	all := len(shown)
	shown = slices.DeleteFunc(shown, func(child *Field) bool { return !child.notable() })
	return shown, all - len(shown)
}

// Foldable reports whether an item or entry has so many fields that it may show only the notable ones.
func (f *Field) Foldable() bool { return f.Kind == Group && f.CountControls() > fewFields }

func (f *Field) notable() bool {
	if f.Required || f.merged() != nil || f.rank() >= 0 || f.HasProblems() {
		return true
	}
	for inner := range f.All() {
		if inner.Name(ValueRole) == f.tree.Editing {
			return true
		}
	}
	return false
}

// OpenSectionActions returns the actions that restore which sections are open, to be posted as ViewName.
func (t *Tree) OpenSectionActions() (actions []string) {
	for _, path := range slices.Sorted(maps.Keys(t.Open)) {
		switch {
		case t.fields[path] == nil && path != restPath:
		case t.Open[path]:
			actions = append(actions, t.action(Open, path))
		default:
			actions = append(actions, t.action(Shut, path))
		}
	}
	return actions
}
