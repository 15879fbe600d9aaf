package request

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// SameManifests reports whether an update would change nothing in the objects but the mark of their revision.
func SameManifests(previous, next cluster.Plan) bool {
	return next.Operation == cluster.Update && slices.EqualFunc(previous.Objects, next.Objects, sameButForRevision)
}

// Unchanged reports whether the draft is an update that would only write the current revision again.
func (preview Preview) Unchanged() bool {
	was, now := preview.PreviousSpec, preview.Draft.Spec
	// One lifetime has several spellings, so the plans' are compared.
	now.Lifetime = was.Lifetime
	return SameManifests(preview.Previous, preview.Plan) && sameChoices(was, now) && was.Template == now.Template &&
		preview.Previous.Lifetime == preview.Plan.Lifetime && !preview.Draft.AcceptsEdits
}
