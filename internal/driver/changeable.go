package driver

import "slipway.dev/slipway/internal/cluster"

// ChangeTable says what an update may change in the objects of a cluster that has been built.
// Whatever is not in it is immutable, so that an edit which the back end would ignore is refused.
type ChangeTable map[GroupKind]AllowedChanges

// AllowedChanges is what the back end really acts on, for objects of one kind.
type AllowedChanges struct {
	// Fields may be set, changed and removed, with all that is below them. A * stands for any key or index.
	Fields []cluster.Path
	// Add and Remove allow an update to create and to delete an object of the kind.
	Add, Remove bool
	// Reason says why nothing else may change, in a clause such as "ROSA reads it only when it creates the pool".
	Reason string
}

// MetadataFields are an object's labels and annotations.
var MetadataFields = []cluster.Path{"metadata.labels", "metadata.annotations"}
