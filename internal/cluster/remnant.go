package cluster

// TeardownStage is what a deletion through Git leaves there until all objects of earlier waves are gone from the hub.
type TeardownStage struct {
	Wave  int    `json:"wave"`
	Files []File `json:"files"`
}

// Remaining returns the cluster's files once the plan has been delivered.
func (p Plan) Remaining() []File {
	switch {
	case p.Operation != Delete:
		return p.Files
	case len(p.LaterStages) > 0:
		return p.LaterStages[0].Files
	}
	return nil
}

// Keeps reports whether a deletion leaves an object in Git for a later commit.
func (p Plan) Keeps(object Object) bool {
	return len(p.LaterStages) > 0 && object.Wave >= p.LaterStages[0].Wave
}

// NextStage returns the deletion that goes on from this one, which has Remnants. It removes nothing that this one's digest does not cover.
func (p Plan) NextStage(revision int) Plan {
	p.BaseRevision, p.Files, p.LaterStages = revision, p.LaterStages[0].Files, p.LaterStages[1:]
	p.CatchUp, p.Drift = Ahead{}, nil
	p.Changes = []Change{{Text: "Removes from Git what was kept there while the cluster was torn down."}}
	return p
}
