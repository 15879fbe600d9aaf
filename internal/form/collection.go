package form

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

var errNoName = errors.New("needs a name for the entry")

// blank returns the value that a new item or entry starts with.
func blank(node *schema.Node) any {
	if node.Branches() != nil {
		node = node.WithBranch(node.ClosestBranch(nil, -1))
	}
	if node.Default != nil && schema.TypeOf(node.Default)&scalar != 0 {
		return node.Default
	}
	if node.Options != nil {
		return node.Options[0].Value
	}
	value := blankOf((&Field{node: node}).types())
	if object, ok := value.(map[string]any); ok {
		// A required key has to be written, even if the schema gives its value.
		for _, key := range node.Keys() {
			switch child := node.Child(cluster.PathSegment{Key: key}); {
			case !node.Requires(key):
			case len(child.Options) == 1:
				object[key] = child.Options[0].Value
			case child.Default != nil:
				object[key] = child.Default
			}
		}
	}
	return value
}

func blankOf(types values.Type) any {
	switch {
	case types&values.String != 0 || types == 0:
		return ""
	case types&values.Map != 0:
		return map[string]any{}
	case types&values.List != 0:
		return []any{}
	case types&values.Boolean != 0:
		return false
	}
	return int64(0)
}

func (e *editor) addItem(list *Field) error {
	segment := cluster.PathSegment{Index: len(list.Children), IsIndex: true}
	path, item := list.Path.Join(segment), blank(list.node.Child(segment))
	e.focusNew(list, path, list.node.Child(segment))
	if segment.Index == 0 {
		return e.set(list, list.Path, []any{item})
	}
	return e.set(list, path, item)
}

func (e *editor) addEntry(f *Field, key string) error {
	if err := e.checkName(f, key); err != nil {
		return err
	}
	e.focusNew(f, f.Path.Key(key), f.node.Entry(key))
	return e.set(f, f.Path.Key(key), blank(f.node.Entry(key)))
}

// focusNew focuses a new item or entry. It opens all its fields, unless it has required or featured ones to show first.
func (e *editor) focusNew(parent *Field, path cluster.Path, node *schema.Node) {
	e.state.Open[parent.Path], e.state.Focus = true, e.ID(path)
	e.state.Open[path] = !slices.ContainsFunc(node.WithAllBranches().Keys(), func(key string) bool {
		return node.Requires(key) || slices.ContainsFunc(e.Featured, func(featured cluster.Path) bool {
			return path.Key(key).Within(featured) && !path.Within(featured)
		})
	})
}

func (e *editor) checkName(f *Field, key string) error {
	if key == "" {
		return errNoName
	}
	value, _ := e.valueAt(f.Path.Key(key))
	if value != nil || slices.ContainsFunc(f.Children, func(child *Field) bool { return child.segment.Key == key }) {
		return fmt.Errorf("cannot have a second entry named %s", key)
	}
	return nil
}

func (e *editor) rename(f *Field, key string) error {
	if key == f.Key {
		return nil
	}
	if err := e.checkName(f.Parent, key); err != nil {
		return err
	}
	if err := e.writeDefault(f.Parent); err != nil {
		return err
	}
	to := f.Parent.Path.Key(key)
	e.movePaths(map[cluster.Path]cluster.Path{f.Path: to})
	if f.baseline == nil {
		// The new name may be that of a default entry which was removed.
		if e.document.Has(to) {
			if err := e.document.Delete(to); err != nil {
				return err
			}
		}
		return e.document.Rename(f.Path, key)
	}
	value, written := e.valueAt(f.Path)
	if err := e.document.Set(to, source{own: value, written: written, baseline: f.baseline}.merged()); err != nil {
		return err
	}
	return e.document.Set(f.Path, nil)
}

func (e *editor) remove(f *Field) error {
	// Only null keeps a default entry from coming back.
	if f.baseline != nil {
		return e.document.Set(f.Path, nil)
	}
	moves := map[cluster.Path]cluster.Path{f.Path: gone}
	for i := f.segment.Index + 1; f.IsItem && i < len(f.Parent.Children); i++ {
		moves[f.Parent.Path.Index(i)] = f.Parent.Path.Index(i - 1)
	}
	e.movePaths(moves)
	if err := e.document.DeleteComments(f.Path); err != nil {
		return err
	}
	return e.unset(f)
}

func (e *editor) move(f *Field, offset int) error {
	if err := e.writeDefault(f); err != nil {
		return err
	}
	to := f.Parent.Path.Index(f.segment.Index + offset)
	e.movePaths(map[cluster.Path]cluster.Path{f.Path: to, to: f.Path})
	e.state.Focus = e.ID(to)
	return e.document.Swap(f.Parent.Path, f.segment.Index, f.segment.Index+offset)
}

// gone is where removed fields move to. No field has this path.
const gone cluster.Path = "."

// movePaths updates the paths in the form's state after items were moved, renamed or removed.
func (e *editor) movePaths(moves map[cluster.Path]cluster.Path) {
	moved := func(path cluster.Path) cluster.Path {
		for from, to := range moves {
			if rest, ok := strings.CutPrefix(string(path), string(from)); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				return to + cluster.Path(rest)
			}
		}
		return path
	}
	e.target = moved(e.target)
	rekey(e.state.Open, moved)
	rekey(e.state.Branches, moved)
	rekey(e.state.Unsaved, func(name string) string {
		control, path, _ := strings.Cut(name, ":")
		return control + ":" + string(moved(cluster.Path(path)))
	})
	for i, problem := range e.state.Problems {
		e.state.Problems[i].Path = moved(problem.Path)
	}
}

func rekey[K comparable, V any](m map[K]V, moved func(K) K) {
	old := maps.Clone(m)
	clear(m)
	for key, value := range old {
		m[moved(key)] = value
	}
}
