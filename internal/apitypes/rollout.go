package apitypes

import (
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// RolloutOrder asks for one change to many clusters.
type RolloutOrder struct {
	Orgs        []string              `json:"orgs,omitempty" maxItems:"1000" doc:"The default is all in which the caller may start one."`
	Selector    string                `json:"selector,omitempty" doc:"A Kubernetes label selector."`
	Filter      RolloutFilter         `json:"filter,omitzero"`
	Clusters    []string              `json:"clusters,omitempty" maxItems:"10000" doc:"Only these, each written ORG/NAME."`
	Change      cluster.RolloutChange `json:"change"`
	Waves       []WaveSize            `json:"waves,omitempty" doc:"Counts, or shares such as 25%. The last repeats."`
	MaxFailures int                   `json:"maxFailures,omitempty"`
	Soak        string                `json:"soak,omitempty" doc:"How long each cluster has to stay healthy, such as 10m."`
	Deadline    string                `json:"deadline,omitempty" doc:"How long each cluster may take to become healthy. The default is 3h."`
	Reason      string                `json:"reason,omitempty"`
	Reviewed
}

// RolloutFilter holds the filters of the list of clusters.
type RolloutFilter struct {
	Search   string        `json:"q,omitempty"`
	Template string        `json:"template,omitempty"`
	Target   string        `json:"target,omitempty"`
	Version  string        `json:"version,omitempty"`
	Phase    cluster.Phase `json:"phase,omitempty"`
	Owner    string        `json:"owner,omitempty"`
	Support  string        `json:"support,omitempty"`
	Stuck    bool          `json:"stuck,omitempty"`
	Behind   bool          `json:"behind,omitempty"`
}

// WaveSize is a number of clusters, or a percentage as text.
type WaveSize = cluster.WaveSize

// Rollout is a rollout as lists show it. All that it says of clusters is of those in the caller's orgs.
type Rollout struct {
	ID          string                      `json:"id,omitempty" doc:"A preview has none."`
	State       cluster.RolloutState        `json:"state,omitempty" enum:"pending,running,paused,completed,rejected,aborted"`
	Digest      string                      `json:"digest" doc:"What an approval must name. It covers each plan, and the pace."`
	Requester   string                      `json:"requester"`
	Reason      string                      `json:"reason,omitempty"`
	Outcome     string                      `json:"outcome,omitempty" doc:"Why it is paused, or has ended early."`
	Change      cluster.RolloutChange       `json:"change"`
	Wave        int                         `json:"wave" doc:"The one under way. They count from 1."`
	MaxFailures int                         `json:"maxFailures"`
	Soak        string                      `json:"soak"`
	Deadline    string                      `json:"deadline"`
	Counts      map[cluster.MemberState]int `json:"counts" doc:"The number of clusters in each state."`
	CreatedAt   time.Time                   `json:"createdAt,omitzero"`
}

// RolloutDetail is a Rollout with its clusters, and the approvals that it has and needs.
type RolloutDetail struct {
	Rollout
	Waves     [][]string         `json:"waves" nullable:"false" doc:"The clusters of each wave, each written ORG/NAME."`
	Clusters  []RolloutCluster   `json:"clusters" nullable:"false"`
	Groups    []RolloutGroup     `json:"groups" nullable:"false" doc:"Clusters that change alike."`
	Approvers []string           `json:"approvers" nullable:"false"`
	Missing   []MissingApprovals `json:"missing,omitempty"`
	LapsesAt  time.Time          `json:"lapsesAt,omitzero"`
	CostChange
}

// RolloutCluster is one cluster in a rollout.
type RolloutCluster struct {
	Org         string              `json:"org"`
	Name        string              `json:"name"`
	Wave        int                 `json:"wave,omitempty"`
	State       cluster.MemberState `json:"state" enum:"waiting,changing,soaking,done,failed,set-aside,skipped,left-out"`
	Note        string              `json:"note,omitempty" doc:"Why it waits, has failed, or is not changed."`
	Request     string              `json:"request,omitempty"`
	Destructive bool                `json:"destructive,omitempty"`
}

// RolloutGroup is clusters that change alike.
type RolloutGroup struct {
	Clusters []string `json:"clusters"`
	RolloutDifference
}

// RolloutDifference is what a rollout does to one cluster.
type RolloutDifference struct {
	Changes  []cluster.Change `json:"changes,omitempty"`
	Warnings []Finding        `json:"warnings,omitempty"`
	Diff     string           `json:"diff,omitempty"`
}

// MissingApprovals is what one org's clusters still need under one rule.
type MissingApprovals struct {
	Org       string `json:"org"`
	Rule      string `json:"rule,omitempty"`
	Approvals int    `json:"approvals"`
	Clusters  int    `json:"clusters"`
	Text      string `json:"text"`
}

// The verbs of a rollout, beside Approve, Reject and Retry.
const (
	Pause  Verb = "pause"
	Resume Verb = "resume"
	Abort  Verb = "abort"
	Skip   Verb = "skip"
	// OverrideWindow is for requests too.
	OverrideWindow Verb = "override-window"
)

// RolloutVerbs lists what can be done to a rollout.
var RolloutVerbs = []Verb{Approve, Reject, Pause, Resume, Abort, Skip, Retry, OverrideWindow}

// RolloutDecision is the body of one of the RolloutVerbs.
type RolloutDecision struct {
	Decision
	Cluster string `json:"cluster,omitempty" doc:"The one to skip, as ORG/NAME."`
}
