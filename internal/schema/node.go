package schema

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Node is all that a schema says about one field, with $ref and allOf merged.
// Its children are made on demand, so that a recursive schema does not loop.
type Node struct {
	Title       string
	Description string
	// Types is 0 where the schema does not say.
	Types values.Type
	// Options are the only values allowed, from enum, const, or a choice between constants.
	Options     []Option
	Default     any
	Examples    []any
	Suggestions []any
	Secret      bool
	Deprecated  bool

	schema *Schema
	rules  []*rule
	// optional are rules that may apply. They give the keys that rules lack.
	optional []*rule
	// decided are the rules whose oneOf or anyOf has been decided.
	decided []*rule
	// alsoRequired are the keys that other keys of the value call for.
	alsoRequired []string
}

// Option is an allowed value and its name.
type Option struct {
	Value any
	Title string
}

// Root returns the node of the whole values document.
func (s *Schema) Root() *Node { return s.node([]*rule{s.root}) }

func (s *Schema) node(rules []*rule) *Node {
	n := &Node{schema: s, rules: alwaysApplying(rules)}
	n.Types = commonType(n.rules)
	// The outermost rule is applied last, so that keywords beside a $ref win over its target.
	for _, r := range slices.Backward(n.rules) {
		said := s.notes[r]
		n.Title, n.Description = cmp.Or(said.title, n.Title), cmp.Or(said.description, n.Description)
		n.Secret, n.Deprecated = n.Secret || said.secret, n.Deprecated || said.deprecated
		n.Examples, n.Suggestions = slices.Concat(said.examples, n.Examples), slices.Concat(said.suggestions, n.Suggestions)
		if said.fallback != nil {
			n.Default = said.fallback
		}
		if options := s.options(r); options != nil && (n.Options == nil || len(options) <= len(n.Options)) {
			n.Options = options
		}
	}
	return n
}

func (s *Schema) options(r *rule) (options []Option) {
	for _, value := range slices.Concat(r.Constant, r.Enum) {
		if value != nil {
			options = append(options, Option{nativeNumbers(value), FormatValue(nativeNumbers(value))})
		}
	}
	if options != nil {
		return options
	}
	for _, branch := range branchesOf(r) {
		inner := s.node([]*rule{branch})
		if inner.Options == nil && inner.Types != values.Null {
			return nil
		}
		if len(inner.Options) == 1 && inner.Title != "" {
			inner.Options[0].Title = inner.Title
		}
		options = append(options, inner.Options...)
	}
	return options
}

func branchesOf(r *rule) []*rule {
	if len(r.OneOf) > 0 {
		return r.OneOf
	}
	return r.AnyOf
}

// Keys returns the declared keys of a map, in the schema's order.
func (n *Node) Keys() []string {
	return slices.DeleteFunc(n.schema.keysOf(slices.Concat(n.rules, n.optional)), func(key string) bool {
		return slices.ContainsFunc(descend(n.rules, cluster.PathSegment{Key: key}), forbids)
	})
}

// PossibleKeys returns the keys that are declared in any branch and under any condition.
func (n *Node) PossibleKeys() []string { return n.schema.keysOf(possiblyApplying(n.rules)) }

// Child returns the node of a key or an item. Where the schema is silent, the node allows anything.
func (n *Node) Child(segment cluster.PathSegment) *Node {
	if rules := descend(n.rules, segment); len(rules) > 0 {
		return n.schema.node(rules)
	}
	rules := descend(n.optional, segment)
	child := n.schema.node(rules[:min(len(rules), 1)])
	// Each branch may allow other constants, and the child offers them all.
	for _, r := range rules[min(len(rules), 1):] {
		other := n.schema.node([]*rule{r})
		if child.Options == nil || other.Options == nil {
			child.Options = nil
			continue
		}
		child.Options = append(child.Options, slices.DeleteFunc(other.Options, func(option Option) bool {
			return slices.ContainsFunc(child.Options, func(known Option) bool { return known.Title == option.Title })
		})...)
	}
	return child.withOptional(possiblyApplying(rules))
}

// Requires reports whether a map must have the key.
func (n *Node) Requires(key string) bool {
	return slices.Contains(n.alsoRequired, key) ||
		slices.ContainsFunc(n.rules, func(r *rule) bool { return slices.Contains(r.Required, key) })
}

// TakesEntries reports whether a map may have keys of the user's choosing, by patternProperties or additionalProperties.
func (n *Node) TakesEntries() bool {
	return slices.ContainsFunc(n.rules, func(r *rule) bool {
		other := asRule(r.AdditionalProperties)
		return len(r.PatternProperties) > 0 || other != nil && !forbids(other)
	})
}

// Accepts reports whether a value is valid here.
func (n *Node) Accepts(value any) bool {
	return !slices.ContainsFunc(n.rules, func(r *rule) bool { return len(n.schema.check(r, value)) > 0 })
}

// Entry returns the node of a map key that the user chooses, such as a label. A key that fits
// none of the patterns is taken to be a misspelt one of the first.
func (n *Node) Entry(key string) *Node {
	rules := descend(n.rules, cluster.PathSegment{Key: key})
	for _, r := range n.rules {
		if len(rules) == 0 && closed(r) && len(r.PatternProperties) > 0 {
			rules = []*rule{r.PatternProperties[keyPatterns(r)[0]]}
		}
	}
	return n.schema.node(rules)
}

// DescribesItems reports whether the schema says anything about a list's items.
func (n *Node) DescribesItems() bool {
	return len(descend(n.rules, cluster.PathSegment{IsIndex: true})) > 0
}

// IsRecursive reports whether the schema is recursive here: the node shares a rule with an outer node.
func (n *Node) IsRecursive(outer *Node) bool {
	return slices.ContainsFunc(n.rules, func(r *rule) bool {
		return len(r.Properties)+len(branchesOf(r)) > 0 && slices.Contains(outer.rules, r)
	})
}
