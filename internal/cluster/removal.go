package cluster

import "slices"

// Leftover is an object of a deleted cluster that is still on its hub.
type Leftover struct {
	Ref
	// Stage is the order of deletion: an object is deleted once all objects of earlier stages are gone.
	Stage int `json:"step"`
	// Going is true once the hub has been asked to delete it.
	Going bool `json:"going"`
	// Kept is true while the object stays in Git because the teardown of other objects needs it.
	Kept bool `json:"kept,omitempty"`
}

// DeletionProgress is the progress of a cluster's deletion on its hub, after the delete request has been delivered.
type DeletionProgress struct {
	// Left lists the objects that the hub still has, in the order in which it is safe to delete them.
	Left []Leftover
	// FinishedBy names the admin who told Slipway to delete those objects on the hub itself.
	FinishedBy string
	// Trouble is the error that kept Slipway from deleting them.
	Trouble string
}

// Stalled reports whether an object is left on the hub that is not being deleted, and that no later commit will remove.
func (r DeletionProgress) Stalled() bool {
	return r.FinishedBy == "" && slices.ContainsFunc(r.Left, func(left Leftover) bool { return !left.Going && !left.Kept })
}

// AwaitsRemoval reports whether the cluster's delete request has ended, and only the hub's own teardown is left.
func (c Cluster) AwaitsRemoval(last Request) bool {
	return c.Removing && c.Phase == Deleting && last.Plan.Operation == Delete && !last.State.Open() && last.State != DeliveryFailed
}
