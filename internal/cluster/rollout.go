package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// RolloutState is where a rollout stands.
type RolloutState string

// The states of a rollout. One whose approval has lapsed is aborted.
const (
	RolloutPending   RolloutState = "pending"
	RolloutRunning   RolloutState = "running"
	RolloutPaused    RolloutState = "paused"
	RolloutCompleted RolloutState = "completed"
	RolloutRejected  RolloutState = "rejected"
	RolloutAborted   RolloutState = "aborted"
)

// RolloutStates lists the states.
var RolloutStates = []RolloutState{RolloutPending, RolloutRunning, RolloutPaused, RolloutCompleted, RolloutRejected, RolloutAborted}

// Open reports whether a rollout in this state may still change clusters.
func (s RolloutState) Open() bool {
	return s == RolloutPending || s == RolloutRunning || s == RolloutPaused
}

// Tone returns what the state means.
func (s RolloutState) Tone() Tone {
	return map[RolloutState]Tone{
		RolloutPending: Busy, RolloutRunning: Busy, RolloutPaused: Bad, RolloutCompleted: Good, RolloutRejected: Bad, RolloutAborted: Neutral,
	}[s]
}

// RolloutChange is what a rollout does to each cluster.
type RolloutChange struct {
	Set             []string           `json:"set,omitempty" maxItems:"200" doc:"Edits to the values, like Helm's --set."`
	Labels          map[string]*string `json:"labels,omitempty" doc:"Merged with each cluster's. A null removes one."`
	Choices         map[string]string  `json:"choices,omitempty"`
	Upgrade         string             `json:"upgrade,omitempty" doc:"A version, or latest for the newest that each cluster is offered."`
	Template        string             `json:"template,omitempty"`
	RefreshTemplate bool               `json:"refreshTemplate,omitempty"`
	Reverses        string             `json:"reverses,omitempty" doc:"The id of a rollout whose clusters go back to what they had."`
}

// String sums the change up in a line.
func (c RolloutChange) String() string {
	parts := slices.Clone(c.Set)
	for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
		if value := c.Labels[key]; value != nil {
			parts = append(parts, "label "+key+"="+*value)
		} else {
			parts = append(parts, "no label "+key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Choices)) {
		parts = append(parts, name+": "+c.Choices[name])
	}
	add := func(words, value string) {
		if value != "" {
			parts = append(parts, words+value)
		}
	}
	add("upgrade to ", c.Upgrade)
	add("move to template ", c.Template)
	add("reverse rollout ", c.Reverses)
	if c.RefreshTemplate {
		parts = append(parts, "refresh the template")
	}
	return strings.Join(parts, ", ")
}

// Pace is how a rollout moves through its clusters.
type Pace struct {
	// Waves holds the number of clusters in each wave. The last repeats.
	Waves       []int `json:"waves"`
	MaxFailures int   `json:"maxFailures"`
	// Soak is how long a cluster has to stay healthy. Deadline is how long it may take to become so.
	Soak     time.Duration `json:"soak"`
	Deadline time.Duration `json:"deadline"`
}

// WaveSize returns the most clusters that a wave may have. Waves count from 1.
func (p Pace) WaveSize(wave int) int { return p.Waves[min(wave, len(p.Waves))-1] }

// Rollout is one change to many clusters, made in waves under one digest.
type Rollout struct {
	ID        string
	State     RolloutState
	Requester Person
	Reason    string
	Change    RolloutChange
	Pace      Pace
	Digest    string
	Approvals []Approval
	// Wave is the one under way, or 0 before the first.
	Wave int
	// AcceptedFailures is how many clusters had failed when it was last resumed.
	AcceptedFailures int
	// Outcome says why it is paused, or has ended early.
	Outcome string
	// WindowOverride, if set, is why its requests may go ahead outside maintenance windows.
	WindowOverride string
	CreatedAt      time.Time
	// ChangedAt is when someone last acted on it, or its wave began.
	ChangedAt time.Time
}

// MemberState is how far a rollout has come with one cluster.
type MemberState string

// The states of a rollout's cluster.
const (
	MemberWaiting  MemberState = "waiting"
	MemberChanging MemberState = "changing"
	MemberSoaking  MemberState = "soaking"
	MemberDone     MemberState = "done"
	MemberFailed   MemberState = "failed"
	// MemberSetAside is for a cluster that could not be changed as it was approved. MemberSkipped is someone's decision.
	MemberSetAside MemberState = "set-aside"
	MemberSkipped  MemberState = "skipped"
	// MemberLeftOut is for a cluster that was selected, and for which there is no plan.
	MemberLeftOut MemberState = "left-out"
)

// MemberStates lists the states.
var MemberStates = []MemberState{
	MemberDone, MemberSoaking, MemberChanging, MemberFailed, MemberSetAside, MemberSkipped, MemberWaiting, MemberLeftOut,
}

// Active reports whether a cluster in this state holds up its wave.
func (s MemberState) Active() bool { return s == MemberChanging || s == MemberSoaking }

// Tone returns what the state means.
func (s MemberState) Tone() Tone {
	switch {
	case s == MemberDone:
		return Good
	case s == MemberFailed:
		return Bad
	case s.Active():
		return Busy
	}
	return Neutral
}

// Need is the number of approvals that a rule asks for. Rule is empty for the org's own number.
type Need struct {
	Rule      string `json:"rule,omitempty"`
	Approvals int    `json:"approvals"`
}

// Member is a cluster in a rollout.
type Member struct {
	ClusterID, Org, Name string
	// Wave is the planned one until the cluster's request is opened, and then the one that it went in.
	Wave  int
	State MemberState
	// Note says why it waits, has failed, or is not changed.
	Note      string
	RequestID string
	// Since is when it came into its State.
	Since time.Time
	MemberReview
}

// MemberReview is what a rollout's preview showed of one cluster. It never changes.
type MemberReview struct {
	Digest       string `json:"digest,omitempty"`
	BaseRevision int    `json:"baseRevision,omitempty"`
	// Group is the same for clusters whose manifests change alike.
	Group string `json:"group,omitempty"`
	// Destructive is set if the change destroys machines or data.
	Destructive bool   `json:"destructive,omitempty"`
	Needs       []Need `json:"needs,omitempty"`
}

// Key names the cluster among those of all orgs.
func (m Member) Key() string { return m.Org + "/" + m.Name }

// RolloutDigest is what an approval of a rollout names. It covers the pace, and each cluster's plan and place in the order.
func RolloutDigest(pace Pace, members []Member) string {
	text := fmt.Appendf(nil, "%v %d %d %d", pace.Waves, pace.MaxFailures, pace.Soak, pace.Deadline)
	for _, member := range members {
		if member.State != MemberLeftOut {
			text = fmt.Appendf(text, "\n%d %s %s", member.Wave, member.ClusterID, member.Digest)
		}
	}
	return Checksum(string(text))
}

// WaveSize is a number of clusters, or a percentage as text.
type WaveSize = intstr.IntOrString
