package form

import (
	"net/url"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// HiddenFields returns the part of the tree's state that its controls may not show. A page has to post it back with them.
func (t *Tree) HiddenFields() url.Values {
	fields := url.Values{t.BaseName(): {t.Base}, ViewName: t.OpenSectionActions()}
	for name, typed := range t.Unsaved {
		if strings.HasPrefix(name, t.control(ValueRole, "")) {
			fields.Set(name, typed)
		}
	}
	return fields
}

// Fields returns the shortest post from which Apply makes the tree's state again.
func (t *Tree) Fields() url.Values {
	fields := t.HiddenFields()
	fields.Set(t.Name, t.Text)
	for path := range t.Branches {
		if field := t.Field(path); field != nil && field.Branches != nil {
			fields.Set(field.Name(BranchRole), field.Branch)
		}
	}
	for name, typed := range t.Unsaved {
		fields.Set(name, typed)
	}
	return fields
}

// ParseControlName returns the path of the field that a control belongs to. It returns false for a control of no field.
func ParseControlName(name string) (cluster.Path, bool) {
	_, path, isField := strings.Cut(name, ":")
	return cluster.Path(path), isField
}
