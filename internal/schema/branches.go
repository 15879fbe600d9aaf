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

// Branches returns the titles of the alternatives of the first undecided oneOf or anyOf that describes maps or lists.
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
		if !slices.Contains(n.decided, r) && slices.ContainsFunc(possiblyApplying(branchesOf(r)), structured) {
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
		if options := n.Child(cluster.PathSegment{Key: key}).Options; len(options) == 1 {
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

// ClosestBranch returns the index of the alternative in Branches that fits a value best.
// The preferred one, or -1 for none, wins unless the value holds something that fits another better.
func (n *Node) ClosestBranch(value any, preferred int) int {
	return n.schema.closest(branchesOf(n.choice()), value, preferred)
}

// WithBranch returns the node with one alternative of its oneOf or anyOf, an index into Branches, merged in.
func (n *Node) WithBranch(branch int) *Node {
	choice := n.choice()
	chosen := n.with(branchesOf(choice)[branch])
	chosen.Title, chosen.decided = n.Title, append(slices.Clip(n.decided), choice)
	return chosen
}

func (n *Node) with(rules ...*rule) *Node {
	wider := n.schema.node(slices.Concat(n.rules, rules))
	wider.decided, wider.alsoRequired = n.decided, n.alsoRequired
	return wider
}

// ForValue returns the node with the rules that if, then, else and dependencies add for a value.
func (n *Node) ForValue(value any) *Node {
	if value == nil && (n.Types == 0 || n.Types&values.Map != 0) {
		value = map[string]any{}
	}
	object, _ := value.(map[string]any)
	given := *n
	// Rules that are added here are visited too, since they may have conditions of their own.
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
				given.alsoRequired = slices.Concat(given.alsoRequired, requiredBy(r, key))
			}
		}
		if len(added) > 0 {
			given = *given.with(added...)
		}
	}
	return &given
}

// WithAllBranches returns the node with the keys of every condition and undecided alternative added, whatever the value.
func (n *Node) WithAllBranches() *Node {
	var rules []*rule
	for _, r := range n.rules {
		rules = append(rules, slices.DeleteFunc(alternatives(r), func(other *rule) bool {
			return slices.Contains(n.decided, r) && slices.Contains(branchesOf(r), other)
		})...)
	}
	return n.withOptional(possiblyApplying(rules))
}

// WithOpenChoices returns the node with the keys of every alternative of each undecided oneOf or anyOf added.
func (n *Node) WithOpenChoices() *Node {
	var branches []*rule
	for _, r := range n.rules {
		if !slices.Contains(n.decided, r) {
			branches = append(branches, branchesOf(r)...)
		}
	}
	return n.withOptional(possiblyApplying(branches))
}

// withOptional adds the keys of rules that may not apply, without their constraints.
func (n *Node) withOptional(rules []*rule) *Node {
	wider := *n
	wider.optional = slices.Concat(n.optional, rules)
	return &wider
}

// DependsOnValue reports whether what the schema asks can depend on the value.
func (n *Node) DependsOnValue() bool {
	return slices.ContainsFunc(n.rules, func(r *rule) bool {
		return r.If != nil || len(branchesOf(r))+len(r.Dependencies)+len(r.DependentSchemas)+len(r.DependentRequired) > 0
	})
}
