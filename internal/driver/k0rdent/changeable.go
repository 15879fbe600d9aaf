package k0rdent

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Changeable implements driver.Lifecycle.
func (d Driver) Changeable() driver.ChangeTable {
	table := driver.ChangeTable{}
	for _, kind := range d.Info().Writes {
		table[kind.GroupKind] = driver.AllowedChanges{Fields: []cluster.Path{"*"}, Add: true, Remove: true}
	}
	return table
}
