package cluster

import "slices"

// Leftover is an object of a deleted cluster that is still on its hub.
type Leftover struct {
	Ref
	// Stage orders the work: an object goes once all of an earlier step are gone.
	Stage int `json:"step"`
	// Going is true once the hub has been asked to delete it.
	Going bool `json:"going"`
	// Kept is true while it stays in Git for the teardown of the others.
	Kept bool `json:"kept,omitempty"`
}

// Removal is how far a delivered delete has got on the hub.
type Removal struct {
	// Left is in the order in which it is safe to delete.
	Left []Leftover
	// FinishedBy is the admin who told Slipway to delete that.
	FinishedBy string
	// Trouble is what kept Slipway from doing so.
	Trouble string
}

// Stalled reports whether something is left that nobody has asked the hub to delete, or is going to.
func (r Removal) Stalled() bool {
	return r.FinishedBy == "" && slices.ContainsFunc(r.Left, func(left Leftover) bool { return !left.Going && !left.Kept })
}

// AwaitsRemoval reports whether the cluster's last request has done all that it will, so that the rest is up to the hub.
func (c Cluster) AwaitsRemoval(last Request) bool {
	return c.Removing && c.Phase == Deleting && last.Plan.Operation == Delete && !last.State.Open() && last.State != DeliveryFailed
}
