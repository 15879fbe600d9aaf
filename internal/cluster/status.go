package cluster

import (
	"cmp"
	"time"
)

// Phase is a cluster in one word.
type Phase string

// The phases.
const (
	Requested    Phase = "Requested"
	Provisioning Phase = "Provisioning"
	Ready        Phase = "Ready"
	Updating     Phase = "Updating"
	Degraded     Phase = "Degraded"
	Hibernating  Phase = "Hibernating"
	Failed       Phase = "Failed"
	Deleting     Phase = "Deleting"
	Deleted      Phase = "Deleted"
)

// Phases lists the phases in the order of a cluster's life.
var Phases = []Phase{Requested, Provisioning, Ready, Updating, Degraded, Hibernating, Failed, Deleting, Deleted}

// IsProvisioned reports whether the phase is that of a cluster whose provisioning has succeeded.
func (p Phase) IsProvisioned() bool {
	return p == Ready || p == Updating || p == Degraded || p == Hibernating
}

// Tone says whether a state is good, bad, busy or neutral, which decides its colour on a page.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Busy    Tone = "busy"
	Good    Tone = "good"
	Bad     Tone = "bad"
)

// Tone returns what the phase means.
func (p Phase) Tone() Tone {
	switch p {
	case Ready:
		return Good
	case Provisioning, Updating, Deleting:
		return Busy
	case Degraded, Failed:
		return Bad
	default:
		return Neutral
	}
}

// Condition is one condition of one object, as its driver reads it.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	Tone    Tone   `json:"tone"`
	// Since is the hub's lastTransitionTime, if it gave one.
	Since time.Time `json:"since,omitzero"`
}

// Health is a driver's reading of a cluster's objects on the hub, made without knowing the cluster's history.
type Health struct {
	// Phase is Provisioning for anything that is not available and has no known fault.
	// It is empty when the status is older than the object's generation.
	Phase Phase
	// Summary is one sentence: what the cluster is waiting for, or why it failed.
	Summary string
	// Version is the Kubernetes, OpenShift or release version.
	Version string
}

// Cluster is a cluster as Slipway knows it.
type Cluster struct {
	ID       string
	Org      string
	Name     string
	Template string
	Driver   string
	Target   string
	// Hub is empty when the target feeds no hub that Slipway can see.
	Hub           string
	Phase         Phase
	Summary       string
	Version       string
	Progress      Progress
	PendingCommit PendingCommit
	// CommitProgress is the zero value unless the current revision came by a commit, and Slipway sees the hub.
	CommitProgress CommitProgress
	// Revision counts deliveries. ReadyRevision is the last one that was seen Ready.
	Revision      int
	ReadyRevision int
	// Removing is set once a delete has been delivered, or has begun to be.
	Removing bool
	// Discovered marks a cluster that was found on its hub. It stays set after adoption.
	Discovered bool
	// Unmarked is set if the cluster's objects reach the hub without Slipway's labels and annotations.
	Unmarked bool
	// UID is that of the main object that Slipway made or adopted. It is empty until the hub has shown one.
	UID string
	// PartlyWritten is set if an update that was given up may have changed some objects. The next delivery clears it.
	PartlyWritten bool
	// Drifted is what the last check in the background found.
	Drifted bool
	// LastRequestID is the newest request, whatever its state.
	LastRequestID string
	// OwnerID is the user whose quota the cluster counts against: who asked for it, unless it has been transferred.
	OwnerID string
	// OwnerName is set once it has been transferred.
	OwnerName string
	Expiry    Expiry
	CreatedBy string
	CreatedAt time.Time
	ChangedAt time.Time
}

// Owner names the cluster's owner.
func (c Cluster) Owner() string { return cmp.Or(c.OwnerName, c.CreatedBy) }

// ReadOnly reports whether the cluster was discovered and has not been adopted. It then has no revision, and may have no request.
func (c Cluster) ReadOnly() bool { return c.Discovered && c.Revision == 0 }

// LastingName names a cluster in addresses. For a deleted one it is NAME~ID, since its name may be used again.
func (c Cluster) LastingName() string {
	if c.Phase == Deleted {
		return c.Name + "~" + c.ID
	}
	return c.Name
}

// PhaseFor combines the phase that a driver reports with the cluster's history. Not being available is normal for a new or changed
// cluster, and means Degraded for one that had been ready.
func (c Cluster) PhaseFor(verdict Phase) Phase {
	if c.Removing {
		return Deleting
	}
	if verdict != "" && verdict != Provisioning && verdict != Updating {
		return verdict
	}
	// With no revisions to go by, a discovered cluster's phase tells whether it has worked.
	worked := c.ReadOnly() && (verdict == Updating || c.Phase.IsProvisioned())
	switch {
	case c.ReadyRevision == 0 && !worked:
		return Provisioning
	case c.ReadyRevision < c.Revision, verdict == Updating, c.Phase == Hibernating && verdict != "":
		return Updating
	case verdict == "", c.Phase == Updating:
		return c.Phase
	default:
		return Degraded
	}
}

// CheckChangeable says why the cluster cannot be updated or deleted, if there is a reason.
func (c Cluster) CheckChangeable() error {
	switch {
	case c.ReadOnly():
		return Refuse(Conflict, "%s was discovered on hub %s, and is read-only until an admin adopts it.", c.Name, c.Hub)
	case c.Revision == 0:
		return Refuse(Conflict, "%s has not been delivered yet. Edit or withdraw its request instead.", c.Name)
	case c.Removing:
		return Refuse(Conflict, "%s has been deleted.", c.Name)
	}
	return nil
}

// CheckAdoptable says why the cluster cannot be adopted, if there is a reason.
func (c Cluster) CheckAdoptable() error {
	switch {
	case c.Phase == Deleted, c.Phase == Deleting:
		return Refuse(Conflict, "%s has been deleted.", c.Name)
	case !c.ReadOnly():
		return Refuse(Conflict, "Slipway already manages %s.", c.Name)
	}
	return nil
}
