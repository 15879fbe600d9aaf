package apitypes

import (
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Entry is one event in a cluster's timeline.
type Entry struct {
	ID        int64             `json:"id"`
	Time      time.Time         `json:"time"`
	Kind      cluster.EntryKind `json:"kind" enum:"request,object,condition,phase,expiry,warning,stuck"`
	Object    string            `json:"object,omitempty" doc:"Kind/name."`
	Type      string            `json:"type,omitempty"`
	Status    string            `json:"status,omitempty"`
	Reason    string            `json:"reason"`
	Message   string            `json:"message"`
	Tone      cluster.Tone      `json:"tone" enum:"neutral,busy,good,bad" doc:"What the entry means, whatever its condition's polarity."`
	Actor     string            `json:"actor,omitempty"`
	RequestID string            `json:"request,omitempty"`
	Count     int64             `json:"count,omitempty" doc:"How often a warning has occurred since its last entry."`
	Link      string            `json:"link,omitempty" doc:"The commit or pull request that the entry is about."`
}

// Gap is a time in which the cluster's hub was not watched, so that changes may be missing.
type Gap struct {
	From  time.Time `json:"from"`
	To    time.Time `json:"to,omitzero" doc:"Left out while the gap lasts."`
	Cause string    `json:"cause"`
}

// Timeline is one page of a cluster's events, with the periods in which its hub was not watched.
type Timeline struct {
	List[Entry]
	Gaps []Gap `json:"gaps,omitempty" doc:"The latest 50, oldest first, whatever the page."`
}
