package cluster

import "time"

// EntryKind says what a timeline entry records.
type EntryKind string

// The kinds of entry, and what each keeps in its fields.
const (
	// RequestEntry has an Action as its Type, and the State that it left the request in as its Status.
	RequestEntry EntryKind = "request"
	// ObjectEntry has Appeared or Gone as its Reason.
	ObjectEntry EntryKind = "object"
	// ConditionEntry has the condition's own Type and Status.
	ConditionEntry EntryKind = "condition"
	// PhaseEntry has the new Phase as its Reason.
	PhaseEntry EntryKind = "phase"
	// ExpiryEntry warns that the cluster will be deleted.
	ExpiryEntry EntryKind = "expiry"
	// WarningEntry has a Warning Event's Reason and Message, and a Count.
	WarningEntry EntryKind = "warning"
	// StuckEntry has the Phase as its Reason. There is at most one for each create, update or delete.
	StuckEntry EntryKind = "stuck"
)

// Expiring is the Type of an ExpiryEntry.
const Expiring = "Expiring"

// Action is something that happened to a request, as the timeline and the audit log name it.
type Action string

// The actions.
const (
	Submit         Action = "Submitted"
	Edit           Action = "Edited"
	Approve        Action = "Approved"
	Reject         Action = "Rejected"
	Withdraw       Action = "Withdrawn"
	Retry          Action = "Retried"
	Deliver        Action = "Delivered"
	Fail           Action = "DeliveryFailed"
	Comment        Action = "Commented"
	RequestChanges Action = "ChangesRequested"
	Lapse          Action = "Lapsed"
	// OverrideWindow lets a request go ahead outside a maintenance window, or in a freeze.
	OverrideWindow Action = "WindowOverridden"
	// Transfer gives a cluster another owner.
	Transfer Action = "Transferred"
	// SendBack makes a request wait for approval again, since what was approved no longer holds.
	SendBack Action = "SentBack"
	// Finish is an admin telling Slipway to delete on the hub the objects that a deletion has left there.
	Finish Action = "FinishedOnHub"
)

// The actions of a request that is delivered through Git.
const (
	Push       Action = "Committed"
	OpenPull   Action = "PullRequestOpened"
	EditPull   Action = "PullRequestEdited"
	Rebuild    Action = "PullRequestRebuilt"
	AskToClose Action = "WithdrawalRequested"
	ClosePull  Action = "PullRequestClosed"
	Merge      Action = "Merged"
	// MergeEdited takes the place of Merge when what was merged is not what was approved.
	MergeEdited Action = "MergedWithChanges"
	Arrive      Action = "SeenOnHub"
	Miss        Action = "NotSeenOnHub"
	// These three are what Flux or Argo CD reports of the commit.
	EngineFetch Action = "Fetched"
	EngineApply Action = "Applied"
	EngineHold  Action = "Held"

	EnableAutoMerge Action = "AutoMergeEnabled"
	CancelAutoMerge Action = "AutoMergeCancelled"
	// ReopenPull makes a request that had ended await its reopened pull request.
	ReopenPull Action = "PullRequestReopened"
	// ClosePullAgain is Slipway closing a reopened pull request whose request cannot go on.
	ClosePullAgain Action = "PullRequestClosedAgain"
	// MergeUnfollowed is the merge of a reopened pull request that cannot become a revision of its cluster.
	MergeUnfollowed Action = "MergedOutsideRequest"
)

// HasReason reports whether the action comes with a person's own words. The messages of others may quote a hub, and so a value.
func (a Action) HasReason() bool {
	return a == Submit || a == Edit || a == Reject || a == RequestChanges || a == Comment || a == OverrideWindow
}

// Entry is one line of a cluster's history.
type Entry struct {
	// ID counts from 1 within the cluster.
	ID   int64
	Time time.Time
	Kind EntryKind
	// Object reads Kind/name.
	Object  string
	Type    string
	Status  string
	Reason  string
	Message string
	Tone    Tone
	// Actor and RequestID are set on a RequestEntry. Slipway's own steps have no Actor.
	Actor     string
	RequestID string
	// Count is how often a warning has occurred since its last entry.
	Count int64
	// Link is the commit or pull request that the entry is about.
	Link string
}

// ObjectStatus is one object of a cluster as a hub showed it.
type ObjectStatus struct {
	Ref
	UID        string
	Conditions []Condition
}

// WatchGap is a time in which a hub was not watched. One that has not ended has no To.
type WatchGap struct {
	From, To time.Time
	Cause    string
}

// History is a consecutive part of a cluster's timeline.
type History struct {
	// From is the time since which no entry and no gap is missing.
	From time.Time
	// Entries and Gaps are oldest first.
	Entries []Entry
	Gaps    []WatchGap
	// More is true if there are older entries. Prior then has the last of them
	// for the phase, and for each condition that is among Entries.
	More  bool
	Prior []Entry
}
