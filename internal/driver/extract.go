package driver

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// ValuesBuilder builds a values document from the fields of manifests.
// Its Text serves as Spec.Values, and its Locate as Imported.Locate.
type ValuesBuilder struct {
	*values.Document
	// Problems holds what could not be written.
	Problems cluster.Problems
}

// NewValuesBuilder starts with no values.
func NewValuesBuilder() *ValuesBuilder {
	empty, _ := values.Parse("", "")
	return &ValuesBuilder{Document: empty}
}

// Copy takes a field, if the manifest has it, and writes it to a path of the values as it was written.
func (e *ValuesBuilder) Copy(to cluster.Path, m *Manifest, field cluster.Path) {
	if !m.Document.Has(field) {
		return
	}
	m.Take(field)
	if err := e.CopyFrom(to, m.Document, field); err != nil {
		e.Problems = append(e.Problems, m.Problem(cluster.Blocker, field, "has a %s that cannot be imported: %v", field, err))
	}
}
