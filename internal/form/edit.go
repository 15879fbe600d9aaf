package form

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// editor applies the changes of one post to a document.
type editor struct {
	Form
	state    *State
	document *values.Document
	// target is the field whose button was pressed. It follows renames.
	target cluster.Path
}

func (e *editor) tree() *Tree { return e.build(e.document, *e.state) }

func (e *editor) valueAt(path cluster.Path) (any, bool) {
	return values.Get(e.Schema.Read(e.document), path)
}

// writeDefault writes out the default list or map at or around a field, since an edit replaces it whole.
func (e *editor) writeDefault(f *Field) error {
	outer := f.inheritedFrom()
	if outer == nil && f.Inherited {
		outer = f
	}
	if outer == nil || e.document.Has(outer.Path) {
		return nil
	}
	return e.document.Set(outer.Path, outer.byDefault())
}

// prepareWrite makes sure that a write at path, which is at or in a field, neither loses a default nor brings one back.
func (e *editor) prepareWrite(f *Field, path cluster.Path) error {
	if err := e.document.KeepDefaultsRemoved(path, e.Underlay); err != nil {
		return err
	}
	return e.writeDefault(f)
}

func (e *editor) set(f *Field, path cluster.Path, value any) error {
	if err := e.prepareWrite(f, path); err != nil {
		return err
	}
	return e.document.Set(path, value)
}

func (e *editor) setTyped(f *Field, typed string) error {
	blank := typed == "" || f.Kind != Text && strings.TrimSpace(typed) == ""
	switch {
	case blank && (f.IsItem || f.IsEntry):
		return e.set(f, f.Path, "")
	case blank:
		return e.unset(f)
	case f.Kind == YAML:
		return e.setYAML(f, typed)
	case f.Kind == Switch && f.read(typed) == f.baseline:
		return e.unset(f)
	}
	return e.set(f, f.Path, f.read(typed))
}

func (e *editor) setYAML(f *Field, typed string) error {
	// Only a map can be parsed as a document, so the input is nested under a key.
	const key = "value"
	indented := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(typed, "---\n"), "\n"), "\n", "\n  ")
	box, problems := values.Parse("", key+":\n  "+indented+"\n")
	if box == nil {
		problem := problems[slices.IndexFunc(problems, cluster.Problem.Blocks)]
		return fmt.Errorf("cannot be read at line %d: %s", max(problem.Line-1, 1), problem.Message)
	}
	if err := e.prepareWrite(f, f.Path); err != nil {
		return err
	}
	return e.document.CopyFrom(f.Path, box, key)
}

// unset takes a field out of the text, along with the maps that held nothing else.
func (e *editor) unset(f *Field) error {
	if err := e.writeDefault(f.Parent); err != nil {
		return err
	}
	if !e.document.Has(f.Path) {
		return nil
	}
	if err := e.document.Delete(f.Path); err != nil {
		return err
	}
	return e.prune(f.Parent)
}

// prune removes an empty map or list, unless it is an item, an entry, or overrides a default.
func (e *editor) prune(f *Field) error {
	value, written := e.valueAt(f.Path)
	if f.Parent == nil || !written || !isEmpty(value) {
		return nil
	}
	replacesDefault := !isEmpty(f.byDefault()) && (f.Kind == List || f.Kind == Map && f.baseline == nil)
	if !f.IsItem && (!f.IsEntry || f.baseline != nil) && !replacesDefault {
		return e.unset(f)
	}
	if value == nil {
		return e.document.Set(f.Path, blankOf(f.types()))
	}
	return nil
}

// switchBranch makes a value belong to another branch of its choice.
func (e *editor) switchBranch(f *Field, typed string) error {
	_, picked, ok := parseBranch(typed)
	if !ok || picked < 0 || picked >= len(f.Branches) {
		return nil
	}
	e.state.Branches[f.Path] = picked
	next := &Field{node: f.undecided.WithBranch(picked)}
	if f.types() != values.Map || next.types() != values.Map {
		if f.IsItem || f.IsEntry || f.baseline != nil && schema.TypeOf(f.baseline)&next.types() == 0 {
			return e.set(f, f.Path, blankOf(next.types()))
		}
		return e.unset(f)
	}

	if err := e.prepareWrite(f, f.Path); err != nil {
		return err
	}
	baseline, _ := f.baseline.(map[string]any)
	kept := next.node.WithAllBranches().Keys()
	for _, key := range f.undecided.PossibleKeys() {
		segment := cluster.PathSegment{Key: key}
		path, node := f.Path.Key(key), next.node.Child(segment)
		value, written := e.valueAt(path)
		isTag := len(node.Options) == 1
		var err error
		switch {
		case !slices.Contains(kept, key) && baseline[key] != nil:
			err = e.document.Set(path, nil)
		case isTag && !reflect.DeepEqual(baseline[key], node.Options[0].Value) && (next.node.Requires(key) || baseline[key] != nil):
			err = e.document.Set(path, node.Options[0].Value)
		case written && (isTag || value == nil || !slices.Contains(kept, key) || !node.Accepts(value)):
			err = e.document.Delete(path)
		}
		if err != nil {
			return err
		}
	}
	// An optional key that names the branch is written only if the value would otherwise be taken for another branch.
	value, _ := e.valueAt(f.Path)
	merged := source{own: value, written: value != nil, baseline: f.baseline}.merged()
	if f.undecided.ClosestBranch(merged, -1) != picked {
		for _, key := range next.node.Keys() {
			if options := next.node.Child(cluster.PathSegment{Key: key}).Options; len(options) == 1 {
				return e.document.Set(f.Path.Key(key), options[0].Value)
			}
		}
	}
	return e.prune(f)
}

// dropDependants removes the values of fields that the edits took off the form,
// and then of those that only they had revealed.
func (e *editor) dropDependants(before *Tree) {
	if !before.conditional() {
		return
	}
	for dropped := true; dropped; {
		dropped = false
		for f := range e.tree().Root.All() {
			was := before.Field(f.Path)
			if was == nil || !f.written || !was.declared() || f.declared() {
				continue
			}
			if err := e.unset(f); err != nil {
				e.state.Problems.Add(f.Path, "%s", err)
				return
			}
			dropped = true
		}
	}
}

// conditional reports whether the fields depend on the values.
func (t *Tree) conditional() bool {
	for f := range t.Root.All() {
		if f.Kind == Group && f.undecided.DependsOnValue() {
			return true
		}
	}
	return false
}

func (f *Field) declared() bool {
	return f.Parent != nil && !f.IsItem && slices.Contains(f.Parent.node.Keys(), f.segment.Key)
}
