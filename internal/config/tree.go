package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

// tree is a YAML value with its aliases and merge keys resolved. Each part remembers where it was written.
type tree struct {
	// node has the kind, and a scalar's text and style.
	node *yaml.Node
	// keys are a map's, and children its values or a list's items.
	keys     []*yaml.Node
	children []*tree
	place
}

// place is a key in a file.
type place struct {
	file string
	line int
	key  cluster.Path
}

func (p place) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%d: %s", p.file, max(p.line, 1), p.key), ": ")
}

// readTree reads a file that holds one YAML document.
func readTree(file string) (*tree, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	root := emptyMap(place{file: file})
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for first := true; ; first = false {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err == nil {
			// This finds repeated keys, faulty merge keys, and aliases that expand without end.
			err = document.Decode(new(any))
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", file, err)
		case document.Content[0].Tag == "!!null":
		case first:
			root = treeOf(document.Content[0], place{file: file, line: document.Content[0].Line})
		default:
			return nil, fmt.Errorf("%s:%d: a second document would be ignored: remove the --- above it", file, document.Content[0].Line)
		}
	}
}

func emptyMap(at place) *tree { return &tree{node: &yaml.Node{Kind: yaml.MappingNode}, place: at} }

func treeOf(node *yaml.Node, at place) *tree {
	if node.Kind == yaml.AliasNode {
		return treeOf(node.Alias, at)
	}
	t := &tree{node: node, place: at}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			t.children = append(t.children, treeOf(item, place{at.file, item.Line, at.key.Index(i)}))
		}
		return t
	}
	var merged []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case key.Tag != "!!merge":
			if key.Kind == yaml.AliasNode {
				key = key.Alias
			}
			t.add(key, treeOf(value, place{at.file, key.Line, at.key.Key(key.Value)}))
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = []*yaml.Node{value}
		}
	}
	for _, source := range merged {
		other := treeOf(source, at)
		for i, key := range other.keys {
			if t.get(key.Value) == nil {
				t.add(key, other.children[i])
			}
		}
	}
	return t
}

func (t *tree) is(kind yaml.Kind) bool { return t != nil && t.node.Kind == kind }

// get returns the value of a map's key, or nil.
func (t *tree) get(key string) *tree {
	if i := slices.IndexFunc(t.keys, func(k *yaml.Node) bool { return k.Value == key }); i >= 0 {
		return t.children[i]
	}
	return nil
}

func (t *tree) add(key *yaml.Node, value *tree) {
	t.keys = append(t.keys, key)
	t.children = append(t.children, value)
}

func (t *tree) remove(unwanted func(key string) bool) {
	keys, children := t.keys, t.children
	t.keys, t.children = nil, nil
	for i, key := range keys {
		if !unwanted(key.Value) {
			t.add(key, children[i])
		}
	}
}

// items returns a list's items. Anything else has none.
func (t *tree) items() []*tree {
	if !t.is(yaml.SequenceNode) {
		return nil
	}
	return t.children
}

// locate returns where a key was written or, if it is missing, where it belongs.
func (t *tree) locate(key cluster.Path) place {
	steps := key.Segments()
	for ; len(steps) > 0; steps = steps[1:] {
		next := t.get(steps[0].Key)
		if steps[0].IsIndex && steps[0].Index < len(t.items()) {
			next = t.children[steps[0].Index]
		}
		if next == nil {
			break
		}
		t = next
	}
	return place{t.file, t.line, t.key.Join(steps...)}
}

// plain returns the tree as YAML with no anchors, aliases or comments.
func (t *tree) plain() *yaml.Node {
	node := bare(t.node)
	for i, child := range t.children {
		if t.is(yaml.MappingNode) {
			node.Content = append(node.Content, bare(t.keys[i]))
		}
		node.Content = append(node.Content, child.plain())
	}
	return node
}

func bare(node *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style &^ yaml.FlowStyle}
}
