package cluster

import (
	"cmp"
	"time"
)

// The functions in this file are all the ways in which a cluster's record changes. Each returns the next state, for the store to
// save.

// WithRequest returns the cluster with a new or edited request.
func (c Cluster) WithRequest(r Request, now time.Time) Cluster {
	c.LastRequestID = r.ID
	if r.Plan.Operation == Adopt {
		// The back end may have added to the name that the values give.
		c.Name = r.Spec.Name
	}
	return c.AfterRequestChanged(r, now)
}

// WithEditedCreate returns a cluster that has never been delivered with the name, template and target of an edit of its request.
func (c Cluster) WithEditedCreate(edited Cluster) Cluster {
	c.Name, c.Template, c.Driver, c.Target, c.Hub = edited.Name, edited.Template, edited.Driver, edited.Target, edited.Hub
	return c
}

// AfterRequestChanged returns the cluster after its request has changed state in any way but by being delivered.
func (c Cluster) AfterRequestChanged(r Request, now time.Time) Cluster {
	switch {
	case c.Revision > 0 || c.Discovered:
		return c
	case r.State.Open():
		return c.inPhase(Requested, "", now)
	case r.State == DeliveryFailed:
		return c.inPhase(Failed, r.Outcome, now)
	default:
		// It never existed, so its name is free again.
		return c.inPhase(Deleted, "", now)
	}
}

// Delivery is what a target reports once it has written a plan.
type Delivery struct {
	// UID is the main object's, for a hub.
	UID string
	// Commit is set for Git, and may take Within to show on the hub.
	Commit string
	Within time.Duration
}

// AfterDelivery returns the cluster with a request as its next revision.
func (c Cluster) AfterDelivery(r Request, delivery Delivery, now time.Time) Cluster {
	plan := r.Plan
	c.UID = cmp.Or(delivery.UID, c.UIDFor(plan))
	c.Revision, c.Template, c.Target = plan.Revision(), r.Spec.Template, r.Spec.Target
	c.Progress, c.PendingCommit = Progress{}, PendingCommit{}
	c.CommitProgress = CommitProgress{}
	c.Unmarked, c.PartlyWritten = plan.Unmarked, false
	if plan.Operation == Adopt && c.Discovered {
		// Nothing has changed, so the status stands.
		if c.Phase.IsProvisioned() {
			c.ReadyRevision = c.Revision
		}
		return c
	}
	if c.Hub != "" && delivery.Commit != "" {
		c.CommitProgress = CommitProgress{
			Commit: delivery.Commit, LaterStage: c.Removing, Followed: true, At: HopStatus{Hop: HopFetched, State: HopWaiting},
		}
	}
	// After a deletion's first commit, the main object can no longer show whether one has arrived.
	if c.Hub != "" && delivery.Commit != "" && !c.Removing {
		c.PendingCommit = PendingCommit{Commit: delivery.Commit, Since: now, Limit: delivery.Within}
	}
	if plan.CatchesUp() {
		// The database may have missed an extension, so the lifetime starts again.
		c.Expiry = Expiry{}
	}
	c.Removing, c.Expiry = plan.Operation == Delete, c.Expiry.WithLifetime(plan.Lifetime, now)

	const unwatched = "It is in Git. Slipway watches no hub behind this target, so it has no status to show."
	switch {
	case c.Hub != "":
		return c.inPhase(c.PhaseFor(""), "Waiting for hub "+c.Hub+" to report.", now)
	case c.Removing:
		return c.inPhase(Deleted, unwatched, now)
	default:
		return c.inPhase(c.PhaseFor(""), unwatched, now)
	}
}

// UIDFor returns the UID of the main object that a plan may write to or delete. It is empty if there is none to go by.
func (c Cluster) UIDFor(plan Plan) string {
	if plan.RecreatesMain() {
		return ""
	}
	return cmp.Or(plan.CatchUp.UID, c.UID)
}

// AfterUndo returns the cluster after a delivery has been given up, and the objects that it had created have been removed.
func (c Cluster) AfterUndo(plan Plan) Cluster {
	if plan.Operation == Update && len(plan.Objects) > 1 && !plan.InGit {
		c.PartlyWritten = true
	}
	return c
}

// AfterDeletionBegan returns the cluster once the first stage of its deletion has been carried out, so that missing objects are not
// reported as faults.
func (c Cluster) AfterDeletionBegan(summary string, now time.Time) Cluster {
	c.Removing = true
	return c.inPhase(Deleting, summary, now)
}

// AsDeleted returns the cluster as Deleted, because the hub no longer has it or it no longer belongs to the org.
func (c Cluster) AsDeleted(summary string, now time.Time) Cluster {
	return c.inPhase(Deleted, summary, now)
}

// WithHealth returns the cluster with the phase and summary that its driver reads from the hub.
func (c Cluster) WithHealth(health Health, now time.Time) Cluster {
	phase := c.PhaseFor(health.Phase)
	c.Version = cmp.Or(health.Version, c.Version)
	if health.Phase == Ready {
		c.ReadyRevision = c.Revision
	}
	if phase == c.Phase && health.Summary == c.Summary {
		return c
	}
	return c.inPhase(phase, health.Summary, now)
}

// WithUID returns the cluster with the UID of its main object. A UID that is already known is replaced only by a delivery.
func (c Cluster) WithUID(uid string) Cluster {
	if c.Revision > 0 {
		c.UID = cmp.Or(c.UID, uid)
	}
	return c
}

// AfterCommitApplied returns the cluster once the hub has shown its last commit. That proves the fetch, but not that the engine has
// applied all of the commit.
func (c Cluster) AfterCommitApplied() Cluster {
	c.PendingCommit = PendingCommit{}
	if c.CommitProgress.Applier != "" && c.CommitProgress.At.Hop == HopFetched {
		c.CommitProgress.At = HopStatus{Hop: HopApplied, State: HopWaiting}
	}
	return c
}

// WithCommitProgress returns the cluster with what the GitOps engine reports of its last commit.
func (c Cluster) WithCommitProgress(progress CommitProgress) Cluster {
	c.CommitProgress = progress
	return c
}

// AsCommitLate returns the cluster with its last commit marked as not having reached the hub in time.
func (c Cluster) AsCommitLate() Cluster {
	c.PendingCommit.Late = true
	return c
}

// WithEstimate returns the cluster with the usual time of the work that it has begun.
func (c Cluster) WithEstimate(expected time.Duration, runs []time.Duration) Cluster {
	c.Progress = c.Progress.WithEstimate(expected, runs)
	return c
}

// AsOverdue returns the cluster once its work has taken far longer than is usual.
func (c Cluster) AsOverdue() Cluster {
	c.Progress.Overdue = true
	return c
}

// WithExpiryWarning returns the cluster with the time of deletion that its expiry warning names. The zero time cancels the warning.
func (c Cluster) WithExpiryWarning(deletion time.Time) Cluster {
	c.Expiry.Announced = deletion
	return c
}

// inPhase also starts or stops the Progress. That outlasts a spell of Failed or Degraded, which does not restart the work.
func (c Cluster) inPhase(phase Phase, summary string, now time.Time) Cluster {
	c.Phase, c.Summary = phase, summary
	beginsDeletion := phase == Deleting && c.Progress.Phase != Deleting
	switch {
	case phase.Tone() == Bad:
	case phase.Tone() != Busy:
		c.Progress = Progress{}
	case c.Progress.Since.IsZero(), beginsDeletion:
		c.Progress = Progress{Phase: phase, Since: now}
	}
	return c
}

// Existed is false for a cluster whose first request was rejected or withdrawn.
func (c Cluster) Existed() bool { return c.Phase != Deleted || c.Revision > 0 || c.Discovered }
