package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/sse"
)

func gapOf(gap cluster.WatchGap) apitypes.Gap { return apitypes.Gap(gap) }
func entryOf(e cluster.Entry) apitypes.Entry  { return apitypes.Entry(e) }

type timelineInput struct {
	ClusterPath
	Limit int   `query:"limit" default:"500" minimum:"1" doc:"A page holds at most 1000."`
	After int64 `query:"after" minimum:"0"`
}

func (h *handlers) timeline(ctx context.Context, caller identity.Caller, in *timelineInput) (*reply[apitypes.Timeline], error) {
	size := min(in.Limit, maxPageSize)
	entries, err := h.Fleet.Timeline(ctx, caller, in.Org, in.Name, in.After, size+1)
	if err != nil {
		return nil, err
	}
	var next string
	if len(entries) > size {
		entries = entries[:size]
		next = strconv.FormatInt(entries[size-1].ID, 10)
	}
	gaps, err := h.Fleet.WatchGaps(ctx, caller, in.Org, in.Name)
	page := apitypes.Timeline{List: listOf(entries, next, entryOf).Body, Gaps: convertAll(gaps, gapOf)}
	return &reply[apitypes.Timeline]{page}, err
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
