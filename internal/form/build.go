package form

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// maxChildren is the most items or entries that get controls. A longer list or map is edited as YAML.
const maxChildren = 200

// Tree is the form fields for one YAML text, nested as its values are.
type Tree struct {
	Form
	State
	Root *Field
	// Stale is true when Text cannot be read, so that the fields show an earlier one.
	Stale bool

	document *values.Document
	fields   map[cluster.Path]*Field
	// wrapper is a top-level group that holds nearly everything, and so is not worth a section.
	wrapper *Field
	// exposed are the fields of a Restricted form, in their order.
	exposed []*Field
}

// Build makes the form fields for a state's YAML or, if that does not parse, for the last YAML that did.
func (f Form) Build(state State) *Tree {
	document := parseValues(state.Text)
	stale := document == nil
	if stale {
		document = parseOrEmpty(state.Base)
	}
	t := f.build(document, state)
	t.Stale, t.Base, t.wrapper = stale, document.Text(), t.findWrapper()
	t.exposed = t.labelExposed()
	return t
}

// parseValues returns nil for a text that cannot be read, and for a manifest, which has to be imported before fields can show it.
func parseValues(text string) *values.Document {
	document, _ := values.Parse("", text)
	if document == nil || document.IsManifest() {
		return nil
	}
	return document
}

func parseOrEmpty(text string) *values.Document {
	document, _ := values.Parse("", text)
	if document == nil {
		document, _ = values.Parse("", "")
	}
	return document
}

func (f Form) build(document *values.Document, state State) *Tree {
	t := &Tree{Form: f, State: state, document: document, fields: map[cluster.Path]*Field{}}
	t.Root = &Field{source: source{own: f.Schema.Read(document), written: true, baseline: f.Underlay.Merged()}}
	t.fill(t.Root, f.Schema.Root())
	return t
}

// Field returns the field at a path, or nil.
func (t *Tree) Field(path cluster.Path) *Field { return t.fields[path] }

func (t *Tree) fill(f *Field, node *schema.Node) {
	f.tree, t.fields[f.Path] = t, f
	if f.fallback == nil {
		f.fallback = node.Default
	}
	f.chooseBranch(node)
	f.Label = cmp.Or(f.Label, f.node.Title)
	if f.Label == "" {
		f.Label = humanize(f.segment.Key)
	}
	f.Description, f.Deprecated = f.node.Description, f.node.Deprecated
	f.Immutable = t.Immutable[f.Path]
	if f.Immutable == "" && f.Parent != nil {
		f.Immutable = f.Parent.Immutable
	}
	f.Locked = f.Immutable != "" || f.Path.WithinAny(t.Locked)
	f.Changed = f.written && f.inheritedFrom() == nil && !reflect.DeepEqual(f.own, f.baseline)
	t.expose(f)
	f.Kind = f.kind()
	switch f.Kind {
	case Secret:
	case List:
		t.fillList(f)
	case Group, Map:
		t.fillMap(f)
	default:
		t.fillControl(f)
	}
}

// chooseBranch picks the branch and the conditions that apply to the field's value.
func (f *Field) chooseBranch(node *schema.Node) {
	f.node, f.undecided = node, node
	if !node.DependsOnValue() {
		return
	}
	value := f.merged()
	node = node.ForValue(value)
	f.undecided = node
	if titles := node.Branches(); titles != nil {
		preferred, picked := f.tree.Branches[f.Path]
		if !picked {
			preferred = -1
		}
		f.branch = node.ClosestBranch(value, preferred)
		f.Branch = branchValue(f.branch, f.branch)
		for i, title := range titles {
			f.Branches = append(f.Branches, Option{branchValue(f.branch, i), title})
		}
		node = node.WithBranch(f.branch).ForValue(value)
		// A field has one drop-down for a oneOf, so a second oneOf shows the fields of all its branches.
		if node.Branches() != nil {
			node = node.WithOpenChoices()
		}
	}
	f.node = node
}

// merged returns the user's value over the default, which is what gets validated.
func (s source) merged() any {
	if !s.written {
		return s.baseline
	}
	own, isMap := s.own.(map[string]any)
	if !isMap {
		return s.own
	}
	baseline, _ := s.baseline.(map[string]any)
	return values.Merge(baseline, own)
}

// byDefault returns the value that applies if the user's YAML does not set the field.
func (s source) byDefault() any {
	if s.baseline != nil {
		return s.baseline
	}
	return s.fallback
}

// inheritedFrom returns the list or map around f that shows its default, if any.
func (f *Field) inheritedFrom() *Field {
	for outer := f.Parent; outer != nil; outer = outer.Parent {
		if outer.Inherited {
			return outer
		}
	}
	return nil
}

func (t *Tree) fillList(f *Field) {
	items, _ := f.own.([]any)
	if !f.written {
		items, _ = f.byDefault().([]any)
		f.Inherited = len(items) > 0
	}
	for i, item := range items {
		segment := cluster.PathSegment{Index: i, IsIndex: true}
		node := f.node.Child(segment)
		t.addChild(f, &Field{segment: segment, IsItem: true, Label: itemLabel(node, item, i), source: source{own: item, written: true}}, node)
	}
}

func itemLabel(node *schema.Node, item any, index int) string {
	object, _ := item.(map[string]any)
	if name, ok := object["name"].(string); ok && name != "" {
		return name
	}
	return capitalize(cmp.Or(node.Title, "Item")) + " " + strconv.Itoa(index+1)
}

func (t *Tree) fillMap(f *Field) {
	if f.isUnopenedRecursion() {
		return
	}
	own, _ := f.own.(map[string]any)
	baseline, _ := f.baseline.(map[string]any)
	fallback, _ := f.fallback.(map[string]any)
	if f.Kind == Map && !f.written && baseline == nil && len(fallback) > 0 {
		own, f.Inherited = fallback, true
	}
	if f.written && f.own == nil {
		baseline = nil
	}
	from := func(key string) source {
		value, written := own[key]
		return source{own: value, written: written, baseline: baseline[key], fallback: fallback[key]}
	}

	declared := f.node.Keys()
	for _, key := range declared {
		segment := cluster.PathSegment{Key: key}
		node := f.node.Child(segment)
		child := &Field{segment: segment, Required: f.node.Requires(key), source: from(key)}
		if f.isBranchTag(child, node) {
			f.BranchLabel = cmp.Or(f.BranchLabel, node.Title, humanize(key))
		} else if !node.Deprecated || child.written {
			t.addChild(f, child, node)
		}
	}

	f.TakesEntries = f.node.TakesEntries()
	exposed := t.exposedKeysIn(f.Path)
	others := slices.Concat(slices.Sorted(maps.Keys(baseline)), t.document.Keys(f.Path), slices.Sorted(maps.Keys(own)), exposed)
	for _, key := range others {
		child := &Field{segment: cluster.PathSegment{Key: key}, Label: key, source: from(key)}
		switch {
		case t.fields[f.Path.Key(key)] != nil || slices.Contains(declared, key):
		case child.merged() == nil && (child.baseline != nil || !child.written) && !slices.Contains(exposed, key):
		case f.TakesEntries:
			child.Key, child.IsEntry = key, true
			t.addChild(f, child, f.node.Entry(key))
		case len(f.Children) > len(declared)+maxChildren:
		case child.written || !slices.Contains(f.undecided.PossibleKeys(), key):
			t.addChild(f, child, f.node.Child(child.segment))
		}
	}
}

// isBranchTag reports whether a key only repeats which branch of f is chosen, and so needs no control.
func (f *Field) isBranchTag(child *Field, node *schema.Node) bool {
	if f.Branches == nil || len(node.Options) != 1 {
		return false
	}
	value := child.merged()
	return reflect.DeepEqual(value, node.Options[0].Value) || value == nil && !child.Required
}

// isUnopenedRecursion reports whether a field is the next level of a recursive schema, and is neither set nor opened.
func (f *Field) isUnopenedRecursion() bool {
	if f.merged() != nil || f.tree.Open[f.Path] {
		return false
	}
	for outer := f.Parent; outer != nil; outer = outer.Parent {
		if f.node.IsRecursive(outer.node) {
			return f.Kind == Group
		}
	}
	return false
}

func (t *Tree) addChild(parent, child *Field, node *schema.Node) {
	child.Parent, child.Path = parent, parent.Path.Join(child.segment)
	if !child.Path.WithinAny(t.Hidden) {
		t.fill(child, node)
		parent.Children = append(parent.Children, child)
	}
}
