package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/sse"
)

// Entry is one line of a cluster's history.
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

// Timeline is a page of entries.
type Timeline struct {
	List[Entry]
	Gaps []Gap `json:"gaps,omitempty" doc:"The latest 50, oldest first, whatever the page."`
}

func entryOf(e cluster.Entry) Entry { return Entry(e) }

type timelineInput struct {
	ClusterPath
	Limit int   `query:"limit" default:"500" minimum:"1" doc:"A page holds at most 1000."`
	After int64 `query:"after" minimum:"0"`
}

func (h *handlers) timeline(ctx context.Context, caller identity.Caller, in *timelineInput) (*reply[Timeline], error) {
	size := Paging{Limit: in.Limit}.size()
	entries, err := h.Fleet.Timeline(ctx, caller, in.Org, in.Name, in.After, size+1)
	if err != nil {
		return nil, err
	}
	var next string
	if len(entries) > size {
		entries, next = entries[:size], strconv.FormatInt(entries[size-1].ID, 10)
	}
	page := Timeline{List: listOf(entries, next, entryOf).Body}
	gaps, err := h.Fleet.Gaps(ctx, caller, in.Org, in.Name)
	for _, gap := range gaps {
		page.Gaps = append(page.Gaps, Gap(gap))
	}
	return &reply[Timeline]{page}, err
}

type eventsInput struct {
	ClusterPath
	LastEventID int64 `header:"Last-Event-ID" minimum:"0"`
	After       int64 `query:"after" minimum:"0"`
}

func (h *handlers) events(ctx context.Context, caller identity.Caller, in *eventsInput) (*huma.StreamResponse, error) {
	feed, err := h.Fleet.FollowTimeline(ctx, caller, in.Org, in.Name, cmp.Or(in.LastEventID, in.After))
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(response huma.Context) {
		r, w := humachi.Unwrap(response)
		sse.Serve(h.streams, w, r, func(ctx context.Context, stream *sse.Stream) error {
			err := feed(ctx, func(entries []cluster.Entry) error {
				for _, entry := range entries {
					data, err := json.Marshal(entryOf(entry))
					if err != nil {
						return err
					}
					stream.Add(strconv.FormatInt(entry.ID, 10), data)
				}
				return stream.Flush()
			})
			if errors.Is(err, fleet.ErrPruned) {
				stream.Reload(`{"reason":"Pruned"}`)
				return stream.Flush()
			}
			return err
		})
	}}, nil
}
