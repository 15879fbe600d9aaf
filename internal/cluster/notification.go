package cluster

import (
	"cmp"
	"fmt"
	"time"
)

// NotificationKind is a kind of Notification.
type NotificationKind string

// The events.
const (
	ApprovalNeeded NotificationKind = "approval-needed"
	Decided        NotificationKind = "decided"
	MergeNeeded    NotificationKind = "merge-needed"
	BecameReady    NotificationKind = "ready"
	HasFailed      NotificationKind = "failed"
	IsStuck        NotificationKind = "stuck"
	IsExpiring     NotificationKind = "expiring"
	Commented      NotificationKind = "commented"
	HasDrifted     NotificationKind = "drifted"
	// RolloutChanged is for a rollout that needs approval, is paused or has ended.
	RolloutChanged NotificationKind = "rollout"
	// AccessChanged is for a request for access that needs approval or has been decided.
	AccessChanged NotificationKind = "access"
)

// NotificationKinds lists the events.
var NotificationKinds = []NotificationKind{
	ApprovalNeeded, Decided, MergeNeeded, BecameReady, HasFailed, IsStuck, IsExpiring, Commented, HasDrifted, RolloutChanged, AccessChanged,
}

// Tone returns what the event means.
func (e NotificationKind) Tone() Tone {
	switch e {
	case BecameReady:
		return Good
	case HasFailed, IsStuck, IsExpiring, HasDrifted:
		return Bad
	default:
		return Neutral
	}
}

// Notification is a timeline entry that people are notified of.
type Notification struct {
	Org string
	// Number counts from 1 within the org.
	Number    int64
	Time      time.Time
	Event     NotificationKind
	Cluster   string
	RequestID string
	RolloutID string
	// Headline and Detail are plain text, and hold users' and hubs' words.
	Headline string
	Detail   string
	// Unread is set in a user's own list.
	Unread bool
}

// NotificationKind returns the kind of notification that an entry causes, or "" if it causes none.
func (e Entry) NotificationKind() NotificationKind {
	switch action, state := Action(e.Type), State(e.Status); {
	case e.Kind == StuckEntry:
		return IsStuck
	case e.Kind == ExpiryEntry:
		return IsExpiring
	case e.Kind == PhaseEntry:
		return map[Phase]NotificationKind{Ready: BecameReady, Failed: HasFailed, Degraded: HasFailed}[Phase(e.Reason)]
	case e.Kind != RequestEntry:
		return ""
	case (action == Submit || action == Edit || action == Retry || action == SendBack) && state == Pending:
		return ApprovalNeeded
	case action == Approve && state == Approved, action == Reject, action == RequestChanges, action == Lapse:
		return Decided
	case action == ClosePull, action == Merge, action == MergeEdited, action == ClosePullAgain:
		return Decided
	case action == Comment:
		return Commented
	case action == MergeUnfollowed:
		return HasFailed
	case action == OpenPull, action == ReopenPull:
		return MergeNeeded
	case action == Miss:
		return IsStuck
	// A create that fails also changes the phase, and that entry causes the notification.
	case action == Fail && Operation(e.Reason) != Create:
		return HasFailed
	}
	return ""
}

// Headline is the one-sentence title of the notification that an entry causes.
func (e Entry) Headline(name string) string {
	actor, request := cmp.Or(e.Actor, "Slipway"), fmt.Sprintf("request to %s %s", e.Reason, name)
	switch action := Action(e.Type); {
	case e.Kind == StuckEntry:
		return name + " is stuck"
	case e.Kind == ExpiryEntry:
		return name + " is about to expire"
	case e.Kind == PhaseEntry:
		return name + " is now " + e.Reason
	case action == Approve:
		return actor + " approved the " + request
	case action == Comment:
		return actor + " commented on the " + request
	case action == Reject:
		return actor + " rejected the " + request
	case action == RequestChanges:
		return actor + " asks for changes to the " + request
	case action == SendBack, action == Retry:
		return "The " + request + " needs approval again"
	case action == Lapse:
		return "The " + request + " has lapsed"
	case action == Fail:
		return "The " + request + " could not be delivered"
	case action == OpenPull:
		return "The " + request + " has a pull request to merge"
	case action == ClosePull:
		return "The " + request + " was closed without being merged"
	case action == ReopenPull:
		return "The " + request + " was reopened with its pull request"
	case action == ClosePullAgain:
		return "The " + request + " cannot be reopened"
	case action == MergeUnfollowed:
		return "A closed pull request of the " + request + " was merged all the same"
	case action == Merge:
		return "The " + request + " was merged"
	case action == MergeEdited:
		return "The " + request + " was merged, but not as approved"
	case action == Miss:
		return "The " + request + " has not reached the hub"
	default:
		return actor + "'s " + request + " needs approval"
	}
}
