package cluster

// TeardownStage is the set of files that a deletion through Git keeps there until the objects of earlier waves are gone from the
// hub.
type TeardownStage struct {
	Wave  int    `json:"wave"`
	Files []File `json:"files"`
}

// FilesAfterDelivery returns the cluster's files that Git will hold once the plan has been delivered.
func (p Plan) FilesAfterDelivery() []File {
	switch {
	case p.Operation != Delete:
		return p.Files
	case len(p.LaterStages) > 0:
		return p.LaterStages[0].Files
	}
	return nil
}

// DeletesLater reports whether a deletion leaves an object in Git for a later commit.
func (p Plan) DeletesLater(object Object) bool {
	return len(p.LaterStages) > 0 && object.Wave >= p.LaterStages[0].Wave
}

// NextStage returns the plan for the next commit of a deletion in stages. It removes nothing that this plan's digest does not cover.
func (p Plan) NextStage(revision int) Plan {
	p.BaseRevision, p.Files, p.LaterStages = revision, p.LaterStages[0].Files, p.LaterStages[1:]
	p.CatchUp, p.Drift = TargetAhead{}, nil
	p.Changes = []Change{{Text: "Removes from Git what was kept there while the cluster was torn down."}}
	return p
}
