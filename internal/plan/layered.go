package plan

import (
	"cmp"
	"errors"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// layeredValues is a user's values or options together with the defaults under them, so that an edit can allow for both.
type layeredValues struct {
	document *values.Document
	types    *schema.Schema
	below    map[string]any
	presets  operatorLayer
	// chosen are the values of the template's layers, which below includes.
	chosen []operatorLayer
}

func (s layeredValues) with(text string) (layeredValues, error) {
	var problems cluster.Problems
	s.document, problems = values.Parse("", text)
	if s.document == nil {
		return s, errors.New(problems[0].String())
	}
	return s, nil
}

func (s layeredValues) written() map[string]any { return s.types.Read(s.document) }

func (s layeredValues) data() map[string]any { return values.Merge(s.below, s.written()) }

func (s layeredValues) underlay() values.Underlay {
	return values.Underlay{Defaults: s.below, Presets: s.presets.data}
}

// edit writes a value or, with nil, removes one.
func (s layeredValues) edit(path cluster.Path, value any) error {
	segments := path.Segments()
	firstIndex := slices.IndexFunc(segments, func(segment cluster.PathSegment) bool { return segment.IsIndex })
	if firstIndex >= 0 {
		if err := s.writeDefault(cluster.Path("").Join(segments[:firstIndex]...)); err != nil {
			return err
		}
	}
	_, byDefault := values.Get(s.below, path)
	_, preset := values.Get(s.presets.data, path)
	switch {
	case value == nil && firstIndex >= 0:
		return cmp.Or(s.deleteComments(path), s.document.DeleteHere(path))
	case value == nil && !byDefault && !preset:
		return cmp.Or(s.deleteComments(path), s.document.PruneHere(path))
	}
	if err := s.document.KeepDefaultsRemoved(path, s.underlay()); err != nil {
		return err
	}
	return s.document.SetHere(path, value)
}

// deleteComments removes the comments of an item or a whole map, such as a pool. Those above a single field stay.
func (s layeredValues) deleteComments(path cluster.Path) error {
	segments := path.Segments()
	isItem := len(segments) > 0 && segments[len(segments)-1].IsIndex
	if !isItem && len(s.document.Keys(path)) == 0 {
		return nil
	}
	return s.document.DeleteComments(path)
}

// writeDefault copies a default list into the text before an item of it changes, since a list replaces its default as a whole.
func (s layeredValues) writeDefault(list cluster.Path) error {
	inherited, found := values.Get(s.data(), list)
	if !found || s.document.Has(list) {
		return nil
	}
	return s.edit(list, inherited)
}

// WithEdits returns the revision's Spec with edits made. All else stays as it was written.
func (c Revision) WithEdits(edits []driver.Edit) (cluster.Spec, error) {
	spec := c.Spec
	own, options, err := c.openValues(spec)
	if err != nil {
		return spec, err
	}
	for _, edit := range edits {
		target := own
		if edit.In == cluster.InOptions {
			target = options
		}
		if err := target.edit(edit.Path, edit.Value); err != nil {
			return spec, err
		}
	}
	spec.Values, spec.Options = own.document.Text(), options.document.Text()
	return spec, nil
}
