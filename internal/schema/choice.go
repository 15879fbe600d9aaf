package schema

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// closest returns the branch that a value fits best. The preferred branch, or -1 for none,
// wins unless the value holds something that fits another better.
func (s *Schema) closest(branches []*rule, value any, preferred int) int {
	present, total := make([]int, len(branches)), make([]int, len(branches))
	for i, branch := range branches {
		var absent int
		present[i], absent = s.distance(branch, value)
		total[i] = present[i] + absent
	}
	best := slices.Index(total, slices.Min(total))
	if preferred >= 0 && preferred < len(branches) && present[preferred] <= present[best] {
		return preferred
	}
	return best
}

// The weights that distance adds up. The branch with the lowest sum fits best.
const (
	wrongType   = 1000
	wrongTag    = 100
	missingKey  = 10
	foreignKey  = 3
	otherFault  = 1
	matchingKey = -2
)

// distance measures how far a value is from a branch, by what it holds and by what it lacks.
func (s *Schema) distance(branch *rule, value any) (present, absent int) {
	if value == nil {
		if typeOf(branch)&^values.Map != 0 {
			return 0, 0
		}
		value = map[string]any{}
	}
	for _, f := range s.check(branch, value) {
		switch depth := len(f.path.Segments()); {
		case depth == 0 && f.keyword == "type":
			present += wrongType
		case depth <= 1 && (f.keyword == "const" || f.keyword == "not"):
			present += wrongTag
		case depth == 1 && f.keyword == "enum":
			present += missingKey
		case depth == 1 && f.keyword == "required":
			absent += missingKey
		case depth == 1 && f.keyword == "additionalProperties":
			present += foreignKey
		default:
			absent += otherFault
		}
	}
	object, _ := value.(map[string]any)
	rules := alwaysApplying([]*rule{branch})
	for key := range object {
		if len(descend(rules, cluster.PathSegment{Key: key})) > 0 {
			present += matchingKey
		}
	}
	return present, absent
}
