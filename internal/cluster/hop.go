package cluster

import (
	"fmt"
	"slices"
)

// Hop is one step of a change from Git to a working cluster.
type Hop string

// The hops. For a deletion, HopReady means that the cluster's objects are gone.
const (
	HopMerged  Hop = "merged"
	HopFetched Hop = "fetched"
	HopApplied Hop = "applied"
	HopReady   Hop = "ready"
)

var hopOrder = []Hop{HopMerged, HopFetched, HopApplied, HopReady}

// After reports whether a hop comes later than another.
func (h Hop) After(other Hop) bool { return slices.Index(hopOrder, h) > slices.Index(hopOrder, other) }

// HopState says whether a change has passed a hop.
type HopState string

// The states of a hop.
const (
	HopDone HopState = "done"
	// HopWaiting should pass by itself, and HopHeld needs a person.
	HopWaiting HopState = "waiting"
	HopHeld    HopState = "held"
	// HopUnknown is for a hop of a GitOps engine that Slipway cannot read.
	HopUnknown HopState = "unknown"
	// HopPending is for the hops after the one that the change is at.
	HopPending HopState = "pending"
)

// Tone returns what the state means.
func (s HopState) Tone() Tone {
	switch s {
	case HopDone:
		return Good
	case HopWaiting:
		return Busy
	case HopHeld:
		return Bad
	default:
		return Neutral
	}
}

// HopStatus is one hop of a request.
type HopStatus struct {
	Hop     Hop      `json:"hop" enum:"merged,fetched,applied,ready" doc:"For a deletion, ready means that the objects are gone."`
	State   HopState `json:"state" enum:"done,waiting,held,unknown,pending"`
	Message string   `json:"message,omitempty"`
	// EngineMessage is empty if it may be about another org.
	EngineMessage string `json:"engineMessage,omitempty" doc:"The words of Flux or Argo CD, unless they may be about another org."`
}

// CommitProgress is how far a cluster's last commit has come through the GitOps engine of its hub.
type CommitProgress struct {
	Commit string `json:"commit,omitempty"`
	// LaterStage is set for a deletion's commits after the first, whose arrival the cluster's main object cannot show.
	LaterStage bool `json:"laterStage,omitempty"`
	// Source and Applier name the engine's objects that fetch and apply the commit. They are empty if Slipway has read none.
	Source  string `json:"source,omitempty"`
	Applier string `json:"applier,omitempty"`
	// At is the first hop that the commit has not passed: HopFetched, HopApplied or, at last, HopReady.
	At HopStatus `json:"at,omitzero"`
	// Followed is set while Slipway asks the engine about the commit. It has a column of its own.
	Followed bool `json:"-"`
}

// Held reports whether the commit needs a person before it can reach the hub.
func (p CommitProgress) Held() bool { return p.At.State == HopHeld }

// HoldSentence says at which hop the commit is held and why, without the engine's own words.
func (p CommitProgress) HoldSentence() string {
	return fmt.Sprintf("Commit %.7s is not %s. %s", p.Commit, p.At.Hop, p.At.Message)
}

// Explanation is the hop's Message, followed by the engine's.
func (h HopStatus) Explanation() string { return h.Message + h.quotation() }

func (h HopStatus) quotation() string {
	if h.EngineMessage == "" {
		return ""
	}
	return " It says: " + h.EngineMessage
}

// EntriesSince returns the timeline entries for the hops that the commit of a request has passed, or is newly held at.
func (p CommitProgress) EntriesSince(before CommitProgress, r Request) (entries []Entry) {
	add := func(action Action, tone Tone, message string) {
		entries = append(entries, Entry{
			Kind: RequestEntry, Type: string(action), Status: string(Delivered), Reason: string(r.Plan.Operation),
			Message: message, Tone: tone, RequestID: r.ID, Link: r.Link(action),
		})
	}
	passed := func(hop Hop) bool { return p.Applier != "" && p.At.Hop.After(hop) && !before.At.Hop.After(hop) }
	if passed(HopFetched) {
		add(EngineFetch, Good, p.describePassed(HopFetched))
	}
	if passed(HopApplied) {
		add(EngineApply, Good, p.describePassed(HopApplied))
	}
	// The engine's own words are not compared, because they can differ at each retry.
	if p.Held() && (!before.Held() || before.At.Message != p.At.Message) {
		add(EngineHold, Bad, p.At.Explanation())
	}
	return entries
}

func (p CommitProgress) describePassed(hop Hop) string {
	switch {
	case p.Applier == "" && hop == HopApplied:
		return "The hub shows the change."
	case p.Applier == "":
		return ""
	case hop == HopFetched:
		return fmt.Sprintf("%s has fetched commit %.7s.", p.Source, p.Commit)
	default:
		return fmt.Sprintf("%s has applied commit %.7s.", p.Applier, p.Commit)
	}
}

// StatusSentence is the cluster's Summary or, while its last commit is held, the reason for that.
func (c Cluster) StatusSentence() string {
	if p := c.CommitProgress; p.Held() {
		return p.HoldSentence() + p.At.quotation()
	}
	return c.Summary
}

// HubShowsCommit reports whether the cluster's objects on the hub show that its last commit has arrived.
func (c Cluster) HubShowsCommit() bool {
	return c.Phase == Deleted || c.PendingCommit.Commit == "" && !c.CommitProgress.LaterStage
}

// HopsOf returns the four hops of a request that awaits its merge, or that made the cluster's last commit. Other requests have none.
func (c Cluster) HopsOf(r Request) []HopStatus {
	progress := c.CommitProgress
	var at HopStatus
	switch {
	case c.Hub != "" && r.State == AwaitingMerge:
		at = HopStatus{Hop: HopMerged, State: HopWaiting, Message: "The change is in " + r.PullRequest.String() + "."}
	case r.State != Delivered || r.Commit == "" || r.Commit != progress.Commit:
		return nil
	case progress.At.Hop == HopReady:
		at = c.readyHop()
	default:
		at = progress.At
	}
	hops := make([]HopStatus, len(hopOrder))
	for i, hop := range hopOrder {
		switch {
		case hop == at.Hop:
			hops[i] = at
		case hop.After(at.Hop):
			hops[i] = HopStatus{Hop: hop, State: HopPending}
		case hop == HopMerged:
			hops[i] = HopStatus{Hop: hop, State: HopDone, Message: fmt.Sprintf("Commit %.7s is on the branch.", r.Commit)}
		default:
			hops[i] = HopStatus{Hop: hop, State: HopDone, Message: progress.describePassed(hop)}
		}
	}
	return hops
}

func (c Cluster) readyHop() HopStatus {
	switch {
	case c.Phase == Deleted, !c.Removing && c.ReadyRevision == c.Revision:
		return HopStatus{Hop: HopReady, State: HopDone}
	case c.Phase == Hibernating:
		return HopStatus{Hop: HopReady, State: HopPending, Message: c.Summary}
	case c.Phase.Tone() == Bad:
		return HopStatus{Hop: HopReady, State: HopHeld, Message: c.Summary}
	default:
		return HopStatus{Hop: HopReady, State: HopWaiting, Message: c.Summary}
	}
}
