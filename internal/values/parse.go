package values

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

// Parse reads one document whose root is a map or empty, and keeps its text exactly.
// It returns nil if the text has an error.
func Parse(source, text string) (*Document, cluster.Problems) {
	d, problems := parse(source, text, 0)
	if d == nil {
		return nil, problems
	}
	problems = d.checkRoot(0)
	if problems.HasBlocker() {
		return nil, problems
	}
	return d, nil
}

func tooLarge(source string) cluster.Problems {
	return cluster.Problems{{Source: source, Message: fmt.Sprintf("the input is larger than the limit of %d MiB", MaxBytes>>20)}}
}

// parse reads a document with any root. linesBefore is how far down its source the text starts.
func parse(source, text string, linesBefore int) (*Document, cluster.Problems) {
	if len(text) > MaxBytes {
		return nil, tooLarge(source)
	}
	documents, err := decode(text)
	if err != nil {
		return nil, syntaxProblem(source, text, linesBefore, err)
	}
	return build(source, text, linesBefore, documents)
}

// decode returns the documents of a stream that hold something.
func decode(text string) ([]*yaml.Node, error) {
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "%YAML 1.1" + rest // The parser refuses a 1.2 directive, though it reads 1.2 documents.
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" || root.Style != 0 {
			documents = append(documents, document)
		}
	}
}

func build(source, text string, linesBefore int, documents []*yaml.Node) (*Document, cluster.Problems) {
	b := builder{cursor: cursor{text: text}, source: source, linesBefore: linesBefore, anchored: map[*yaml.Node]*node{}}
	root := &node{kind: yaml.ScalarNode, start: len(text), body: len(text), end: len(text)}
	switch len(documents) {
	case 0:
	case 1:
		root = b.node(documents[0].Content[0], "", 0)
	default:
		b.refuse(documents[1], "", "a second document starts here, and only one is expected")
	}
	if b.problems.HasBlocker() {
		return nil, b.problems
	}
	return &Document{source: source, text: text, root: &entry{value: root}}, nil
}

func (d *Document) checkRoot(linesBefore int) cluster.Problems {
	root := d.root.value
	if root.isMap() || root.isNull() {
		return nil
	}
	message := `the input is plain text, not lines of "key: value" (a colon needs a space after it)`
	if root.isList() {
		message = `the input is a list, not lines of "key: value"`
	}
	return cluster.Problems{{Source: d.source, Line: linesBefore + strings.Count(d.text[:root.start], "\n") + 1, Message: message}}
}

// extent is the size of a node with its aliases expanded.
type extent struct{ nodes, bytes, depth int }

func (e *extent) add(other extent) {
	e.nodes, e.bytes = e.nodes+other.nodes, e.bytes+other.bytes
}

// excess names the limit that e is over, if any.
func (e extent) excess() string {
	switch {
	case e.depth > MaxDepth:
		return fmt.Sprintf("the input is nested deeper than the limit of %d levels", MaxDepth)
	case e.nodes > MaxNodes:
		return fmt.Sprintf("the input is over the limit of %d nodes (keys and values, with aliases expanded)", MaxNodes)
	case e.bytes > 2*MaxBytes:
		return fmt.Sprintf("the input is over the limit of %d MiB with its aliases expanded", 2*MaxBytes>>20)
	}
	return ""
}

// builder turns the parser's nodes into ours, and checks what the parser lets through.
type builder struct {
	cursor
	source      string
	linesBefore int
	anchored    map[*yaml.Node]*node
	total       extent
	stopped     bool
	problems    cluster.Problems
}

func (b *builder) refuse(at *yaml.Node, path cluster.Path, format string, args ...any) {
	if !b.stopped {
		message := fmt.Sprintf(format, args...)
		b.problems = append(b.problems, cluster.Problem{Source: b.source, Line: b.linesBefore + at.Line, Path: path, Message: message})
	}
}

var nonTextTags = []string{"!!int", "!!float", "!!bool", "!!null"}

func (b *builder) node(from *yaml.Node, path cluster.Path, depth int) *node {
	n := &node{kind: from.Kind, style: from.Style &^ yaml.TaggedStyle, value: from.Value, anchor: from.Anchor}
	if from.Style&yaml.TaggedStyle != 0 {
		n.tag = from.Tag
	}
	n.typed = n.isScalar() && (n.style != 0 && !slices.Contains(nonTextTags, n.tag) || n.tag == "!!str")
	n.start = b.seek(from.Line, from.Column)
	if n.isScalar() && n.tag == "" && hasBareTag(b.text, n) {
		n.tag = "!"
	}
	n.extent = extent{nodes: 1, bytes: len(n.value)}
	if from.Kind == yaml.AliasNode {
		n.target = b.anchored[from.Alias]
		if n.target == nil {
			b.refuse(from, path, "is an alias of a value that contains it")
			return n
		}
		n.extent = n.target.extent
	}
	if from.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(from.Tag, "!!") {
		b.refuse(from, path, `starts with "!", which YAML reads as a tag: put the value in quotes`)
	}
	b.total.add(n.extent)
	b.total.depth = depth + n.extent.depth
	if excess := b.total.excess(); excess != "" {
		b.refuse(from, "", "%s", excess)
		b.stopped = true
	}
	if len(path) > maxPathBytes {
		b.refuse(from, "", "the keys that lead to this value are longer than the limit of %d bytes", maxPathBytes)
		b.stopped = true
	}
	n.body = skipProperties(b.text, n)
	if n.isMap() || n.isList() {
		b.entries(n, from, path, depth)
	}
	n.end = endOf(b.text, n)
	if n.anchor != "" {
		b.anchored[from] = n
	}
	return n
}

func (b *builder) entries(n *node, from *yaml.Node, path cluster.Path, depth int) {
	if n.isMap() {
		n.byKey = make(map[string]*entry, len(from.Content)/2)
	}
	previousEnd := n.body
	for rest := from.Content; len(rest) > 0 && !b.stopped; rest = rest[1:] {
		first := rest[0]
		e := &entry{parent: n, origin: origin{b.source, b.linesBefore + first.Line}}
		if n.isMap() {
			e.key, rest = b.node(first, path, depth+1), rest[1:]
			e.key.value = e.key.resolved().value
			n.extent.add(e.key.extent)
		}
		at := e.pathFrom(path, len(n.entries))
		e.value = b.node(rest[0], at, depth+1)
		e.findMark(b.text, previousEnd)
		previousEnd = e.value.end
		n.entries = append(n.entries, e)
		n.extent.add(e.value.extent)
		n.extent.depth = max(n.extent.depth, e.value.extent.depth+1)
		if n.isMap() {
			b.checkKey(e, first, path)
			n.byKey[e.key.value] = e
		}
	}
	if b.problems != nil {
		return
	}
	n.fields = resolveMerges(n.entries, func(merged *node) []*entry { return merged.fields })
	if merge := n.byKey["<<"]; merge != nil && merge.isMerge() {
		delete(n.byKey, "<<")
		for _, field := range n.fields {
			n.byKey[field.key.value] = field
		}
	}
}

func (b *builder) checkKey(e *entry, key *yaml.Node, parent cluster.Path) {
	switch first := e.parent.byKey[e.key.value]; {
	case !e.key.resolved().isScalar():
		b.refuse(key, parent, "has a map or list as a key: fill in any {{ template }}, or put it in quotes")
	case first != nil && (!first.isMerge() || !e.isMerge()):
		b.refuse(key, parent.Key(e.key.value), "is a duplicate key, first set on line %d: keep one of the two", first.origin.line)
	case !e.key.typed && strings.IndexAny(e.key.value, oddSpaces) == 0:
		b.refuse(key, parent, oddSpaceMessage)
	case e.isMerge():
		for _, merged := range e.mergedMaps() {
			b.checkMerged(merged, key, parent)
		}
	}
}

func (b *builder) checkMerged(merged *node, key *yaml.Node, parent cluster.Path) {
	switch {
	case merged.isMap() || b.stopped:
	case swallowedKey.MatchString(merged.value):
		line := b.linesBefore + strings.Count(b.text[:skipBlank(b.text, merged.body)], "\n") + 1
		b.refuse(key, parent, "merges line %d, which has a non-breaking or invisible space after its colon: use an ordinary space", line)
	default:
		b.refuse(key, parent, "has a merge key (<<) that names something other than a map")
	}
}
