package cluster

import "time"

// PendingCommit is a commit on its way from Git to the hub. It is the zero value once the hub has shown it.
type PendingCommit struct {
	Commit string    `json:"commit,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	// Limit is how long the commit may take to reach the hub before it is Late.
	Limit time.Duration `json:"limit,omitempty"`
	Late  bool          `json:"late,omitempty"`
}

// LateAt reports whether the commit has passed its time limit at a given time, and is not yet marked as late.
func (t PendingCommit) LateAt(now time.Time) bool {
	return t.Commit != "" && !t.Late && now.Sub(t.Since) > t.Limit
}
