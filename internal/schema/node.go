package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Node is all that a schema says about one place, with $ref and allOf merged.
// Its children are made on demand, so a recursive schema is no trouble.
type Node struct {
	Title       string
	Description string
	// Types is 0 where the schema does not say.
	Types  values.Type
	Format string
	// Options are the only values allowed, from enum, const, or a choice between constants.
	Options     []Option
	Default     any
	Examples    []any
	Suggestions []any
	Secret      bool
	Deprecated  bool

	schema *Schema
	rules  []*rule
	// settled are the rules whose oneOf or anyOf has been decided.
	settled []*rule
	// demanded are the keys that other keys of the value call for.
	demanded []string
}

// Option is an allowed value and its name.
type Option struct {
	Value any
	Title string
}

// Root returns the node of the whole values document.
func (s *Schema) Root() *Node { return s.node([]*rule{s.root}) }

func (s *Schema) node(rules []*rule) *Node {
	n := &Node{schema: s, rules: certain(rules)}
	n.Types = commonType(n.rules)
	// The outermost rule speaks last, so that what stands beside a $ref wins.
	for _, r := range slices.Backward(n.rules) {
		said := s.notes[r]
		n.Title, n.Description = cmp.Or(said.title, n.Title), cmp.Or(said.description, n.Description)
		n.Format = cmp.Or(r.Format, n.Format)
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
			options = append(options, Option{plain(value), Show(plain(value))})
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
	return slices.DeleteFunc(n.schema.keysOf(n.rules), func(key string) bool {
		return slices.ContainsFunc(descend(n.rules, cluster.Step{Key: key}), forbids)
	})
}

// PossibleKeys returns the keys that are declared in any branch and under any condition.
func (n *Node) PossibleKeys() []string { return n.schema.keysOf(possible(n.rules)) }

// Child returns the node of a key or an item. Where the schema is silent, the node allows anything.
func (n *Node) Child(step cluster.Step) *Node { return n.schema.node(descend(n.rules, step)) }

// Requires reports whether a map must have the key.
func (n *Node) Requires(key string) bool {
	return slices.Contains(n.demanded, key) ||
		slices.ContainsFunc(n.rules, func(r *rule) bool { return slices.Contains(r.Required, key) })
}

// TakesEntries reports whether the schema describes keys that the user names.
func (n *Node) TakesEntries() bool {
	return slices.ContainsFunc(n.rules, func(r *rule) bool {
		other := asRule(r.AdditionalProperties)
		return len(r.PatternProperties) > 0 || other != nil && !forbids(other)
	})
}

// Closed reports whether a map refuses keys that the schema does not describe.
func (n *Node) Closed() bool { return slices.ContainsFunc(n.rules, closed) }

// Entry returns the node of a key that the user names. A key that fits
// none of the patterns is taken to be a misspelt one of the first.
func (n *Node) Entry(key string) *Node {
	rules := descend(n.rules, cluster.Step{Key: key})
	for _, r := range n.rules {
		if len(rules) == 0 && closed(r) && len(r.PatternProperties) > 0 {
			rules = []*rule{r.PatternProperties[keyPatterns(r)[0]]}
		}
	}
	return n.schema.node(rules)
}

// Holds reports whether the schema says anything about a list's items.
func (n *Node) Holds() bool { return len(descend(n.rules, cluster.Step{IsIndex: true})) > 0 }

// Repeats reports whether n is described by a rule that also describes an outer node.
func (n *Node) Repeats(outer *Node) bool {
	return slices.ContainsFunc(n.rules, func(r *rule) bool {
		return len(r.Properties)+len(branchesOf(r)) > 0 && slices.Contains(outer.rules, r)
	})
}

// Branches names the alternatives of the first oneOf or anyOf that is still open and changes the form.
func (n *Node) Branches() []string {
	choice := n.choice()
	if choice == nil {
		return nil
	}
	branches := branchesOf(choice)
	titles := make([]string, len(branches))
	for i, branch := range branches {
		titles[i] = cmp.Or(n.schema.node([]*rule{branch}).branchTitle(), fmt.Sprintf("Option %d", i+1))
		if slices.Contains(titles[:i], titles[i]) {
			titles[i] += fmt.Sprintf(" (%d)", i+1)
		}
	}
	return titles
}

func (n *Node) choice() *rule {
	for _, r := range n.rules {
		if !slices.Contains(n.settled, r) && slices.ContainsFunc(possible(branchesOf(r)), structured) {
			return r
		}
	}
	return nil
}

func structured(r *rule) bool {
	return len(r.Properties)+len(r.PatternProperties) > 0 || asRule(r.AdditionalProperties) != nil ||
		slices.Contains(r.Types, "object") || slices.Contains(r.Types, "array")
}

func (n *Node) branchTitle() string {
	if n.Title != "" {
		return n.Title
	}
	keys := n.Keys()
	for _, key := range keys {
		if options := n.Child(cluster.Step{Key: key}).Options; len(options) == 1 {
			return options[0].Title
		}
	}
	if len(keys) > 0 {
		return strings.Join(keys[:min(len(keys), 3)], ", ")
	}
	for _, r := range n.rules {
		if len(r.Types) > 0 {
			return typeWords[r.Types[0]]
		}
	}
	return ""
}

// Closest returns the index among Branches that a value belongs to. The
// preferred branch, or -1 for none, wins unless the value speaks for another.
func (n *Node) Closest(value any, preferred int) int {
	return n.schema.closest(branchesOf(n.choice()), value, preferred)
}

// Choose returns n with one of its Branches merged in.
func (n *Node) Choose(branch int) *Node {
	choice := n.choice()
	chosen := n.with(branchesOf(choice)[branch])
	chosen.Title, chosen.settled = n.Title, append(slices.Clip(n.settled), choice)
	return chosen
}

func (n *Node) with(rules ...*rule) *Node {
	wider := n.schema.node(slices.Concat(n.rules, rules))
	wider.settled, wider.demanded = n.settled, n.demanded
	return wider
}

// Given returns n with what if, then, else and dependencies add for a value.
func (n *Node) Given(value any) *Node {
	if value == nil && (n.Types == 0 || n.Types&values.Map != 0) {
		value = map[string]any{}
	}
	object, _ := value.(map[string]any)
	given := *n
	// The loop also meets the rules that it adds.
	for i := 0; i < len(given.rules); i++ {
		r := given.rules[i]
		var added []*rule
		if r.If != nil && len(n.schema.check(r.If, value)) == 0 {
			added = append(added, r.Then)
		} else if r.If != nil {
			added = append(added, r.Else)
		}
		if len(r.Dependencies)+len(r.DependentRequired)+len(r.DependentSchemas) > 0 {
			for _, key := range slices.Sorted(maps.Keys(object)) {
				added = append(added, dependentRules(r)[key])
				given.demanded = slices.Concat(given.demanded, requiredBy(r, key))
			}
		}
		if len(added) > 0 {
			given = *given.with(added...)
		}
	}
	return &given
}

// Everything returns n with the branches of all its conditions, whatever the value.
func (n *Node) Everything() *Node { return n.with(possible(n.rules)...) }
