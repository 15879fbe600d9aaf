package cluster

import (
	"slices"
	"time"
)

const (
	// minSamples is how many runs it takes before history counts for more than the expected time.
	minSamples = 4
	// stuckFactor is how many times the usual time is "far beyond" it.
	stuckFactor = 3
)

// Progress times the create, update or delete that a cluster is in. It is the zero value when there is none. A spell of Failed or
// Degraded does not restart it.
type Progress struct {
	// Phase is the one in which the work began.
	Phase Phase     `json:"phase,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Usual is the median of Samples earlier runs or, with none, the expected time.
	Usual   time.Duration `json:"usual,omitempty"`
	Samples int           `json:"samples,omitempty"`
	// Limit is how long the work may take before it is overdue.
	Limit   time.Duration `json:"limit,omitempty"`
	Overdue bool          `json:"overdue,omitempty"`
}

// WithEstimate sets how long the work should take, from the template's expected time and its earlier runs.
func (p Progress) WithEstimate(expected time.Duration, runs []time.Duration) Progress {
	p.Usual, p.Samples = expected, 0
	if len(runs) >= minSamples {
		p.Usual, p.Samples = max(slices.Sorted(slices.Values(runs))[len(runs)/2], time.Second), len(runs)
	}
	p.Limit = max(stuckFactor*p.Usual, expected)
	if p.Phase != Provisioning {
		// A history of quick edits says little about an upgrade.
		p.Limit = stuckFactor * max(p.Usual, expected)
	}
	return p
}

// InProgress reports whether the cluster is being created, updated or deleted, with a time limit set for that.
func (c Cluster) InProgress() bool { return c.Phase.Tone() == Busy && c.Progress.Limit > 0 }

// Stuck reports whether the cluster has been working for far longer than is usual.
func (c Cluster) Stuck() bool { return c.InProgress() && c.Progress.Overdue }

// OverdueAt reports whether the cluster has passed its time limit at a given time, and is not yet marked as stuck.
func (c Cluster) OverdueAt(now time.Time) bool {
	return c.InProgress() && !c.Progress.Overdue && now.Sub(c.Progress.Since) > c.Progress.Limit
}

// Stalled reports whether the cluster is stuck, or its last commit is held or late on its way to the hub.
func (c Cluster) Stalled() bool {
	return c.Stuck() || c.Phase != Deleted && c.CommitProgress.Held() || c.PendingCommit.Late && c.InProgress()
}
