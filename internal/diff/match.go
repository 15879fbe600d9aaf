package diff

import (
	"fmt"
	"slices"
	"strconv"
)

// Identity returns the text by which a list item is recognised in another version of the list, or "" if it has none.
type Identity func(index int, item any) string

// ByName recognises a list item by its "name" field.
func ByName(_ int, item any) string { return Name(item) }

// ByValue recognises a list item by all that it holds.
func ByValue(_ int, item any) string { return fmt.Sprintf("%#v", item) }

// ByIndex recognises a list item by its place in the list.
func ByIndex(index int, _ any) string { return strconv.Itoa(index) }

// Match returns, for each item of one list, the index of the same item in another list, or -1.
// Each identity is tried on the items that the ones before it left unmatched.
func Match(items, others []any, identities ...Identity) []int {
	match := slices.Repeat([]int{-1}, len(items))
	taken := make([]bool, len(others))
	for _, identity := range identities {
		free := map[string][]int{}
		for j, other := range others {
			if id := identity(j, other); id != "" && !taken[j] {
				free[id] = append(free[id], j)
			}
		}
		for i, item := range items {
			if id := identity(i, item); match[i] < 0 && len(free[id]) > 0 {
				match[i] = free[id][0]
				taken[match[i]] = true
				free[id] = free[id][1:]
			}
		}
	}
	return match
}

// Name returns the "name" field of a list item, or "".
func Name(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// AllNamed reports whether every item of a list has a name, and no two have the same.
func AllNamed(items []any) bool {
	names := map[string]bool{}
	for _, item := range items {
		names[Name(item)] = true
	}
	return len(names) == len(items) && !names[""]
}
