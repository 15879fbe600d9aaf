package values

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

// node is a YAML node that knows which bytes it was read from.
type node struct {
	kind   yaml.Kind
	style  yaml.Style
	value  string
	anchor string
	// tag is set if the text has one, such as !!binary.
	tag string
	// typed is set on a scalar that is a string whatever it looks like: quoted, a block, or tagged !!str.
	typed  bool
	target *node
	// entries are as written. fields are a map's entries once merge keys are resolved.
	entries, fields []*entry
	byKey           map[string]*entry
	// start is at the anchor or tag, if there is one, and body is after them.
	start, body, end int
	extent           extent
	// verbatim and comment carry the user's own text along with a node that is being copied.
	verbatim, comment string
}

// entry is a map's key and value, or a list's item.
type entry struct {
	key, value *node
	parent     *node
	// start is at the key or the dash, and mark is just after the colon or the dash.
	start, mark int
	origin      origin
}

type origin struct {
	source string
	line   int
}

func (n *node) resolved() *node {
	if n.target != nil {
		return n.target
	}
	return n
}

func (n *node) isMap() bool    { return n.kind == yaml.MappingNode }
func (n *node) isList() bool   { return n.kind == yaml.SequenceNode }
func (n *node) isScalar() bool { return n.kind == yaml.ScalarNode }
func (n *node) isFlow() bool   { return n.style&yaml.FlowStyle != 0 }
func (n *node) isNull() bool   { return n.isScalar() && !n.typed && nullWords[n.value] }

// isBlock reports whether n is a map or list that is laid out by indentation.
func (n *node) isBlock() bool { return len(n.entries) > 0 && !n.isFlow() }

func (n *node) isBlockScalar() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *node) child(segment cluster.PathSegment) *entry {
	switch {
	case !segment.IsIndex:
		return n.byKey[segment.Key]
	case n.isList() && segment.Index < len(n.entries):
		return n.entries[segment.Index]
	}
	return nil
}

func (e *entry) inFlow() bool { return e.parent != nil && e.parent.isFlow() }

// pathFrom returns the path of the entry, which is the i-th of the collection at parent.
func (e *entry) pathFrom(parent cluster.Path, i int) cluster.Path {
	if e.key == nil {
		return parent.Index(i)
	}
	return parent.Key(e.key.value)
}

// written yields e and every entry below it, without following aliases.
func (e *entry) written() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		var visit func(*entry) bool
		visit = func(e *entry) bool {
			return yield(e) && !slices.ContainsFunc(e.value.entries, func(child *entry) bool { return !visit(child) })
		}
		visit(e)
	}
}

// all yields every entry by each path that leads to it, parents first.
func (d *Document) all() iter.Seq2[cluster.Path, *entry] {
	return func(yield func(cluster.Path, *entry) bool) {
		var visit func(cluster.Path, *node) bool
		visit = func(parent cluster.Path, n *node) bool {
			for i, e := range n.resolved().fields {
				if path := e.pathFrom(parent, i); !yield(path, e) || !visit(path, e.value) {
					return false
				}
			}
			return true
		}
		visit("", d.root.value)
	}
}

func collection(kind yaml.Kind, entries ...*entry) *node {
	return &node{kind: kind, entries: entries, fields: entries}
}
