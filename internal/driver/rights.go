package driver

import (
	"maps"
	"slices"
)

// Write is a kind that a driver renders.
type Write struct {
	GroupKind
	// Anywhere is set for a kind that is cluster-scoped, or that goes into a namespace made for the cluster.
	// The others stay in the org's namespace.
	Anywhere bool
}

// Right is a verb that RBAC allows on a resource, or on a subresource such as "clusters/status".
type Right struct{ Verb, Group, Resource string }

// InOrgNamespace declares kinds that are only written to the org's namespace.
func InOrgNamespace(kinds ...GroupKind) []Write { return writes(kinds, false) }

// Anywhere declares kinds that are written outside the org's namespace.
func Anywhere(kinds ...GroupKind) []Write { return writes(kinds, true) }

func writes(kinds []GroupKind, anywhere bool) (all []Write) {
	for _, kind := range kinds {
		all = append(all, Write{kind, anywhere})
	}
	return all
}

// Only returns the named drivers, or all of them if none is named.
func (s Set) Only(names []string) Set {
	subset := maps.Clone(s)
	maps.DeleteFunc(subset, func(name string, _ Driver) bool { return len(names) > 0 && !slices.Contains(names, name) })
	return subset
}
