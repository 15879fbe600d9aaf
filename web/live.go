package web

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/sse"
)

// audience is the open pages of one sort. Each event makes a page fetch itself again, so they
// take turns: the more there are, the less often each hears, and the load that they make stays level.
type audience struct {
	// pace is the least time between two events to one page.
	pace  time.Duration
	turns *rate.Limiter
}

// audiences are apart, so that a busy org's lists do not hold up the page of one cluster.
type audiences struct{ cluster, lists audience }

func newAudiences() audiences {
	return audiences{
		cluster: audience{100 * time.Millisecond, rate.NewLimiter(100, 20)},
		lists:   audience{750 * time.Millisecond, rate.NewLimiter(20, 5)},
	}
}

func (a audience) tell(ctx context.Context, stream *sse.Stream) error {
	if !a.turns.Allow() {
		// A new stream must be seen to be open while it waits.
		if err := stream.Flush(); err != nil {
			return err
		}
		if err := a.turns.Wait(ctx); err != nil {
			return err
		}
	}
	stream.Add("", []byte("changed"))
	defer time.Sleep(a.pace)
	return stream.Flush()
}

func (s *server) streamChanges(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	feed, err := s.Fleet.FollowChanges(r.Context(), caller, r.FormValue("org"), r.FormValue("cluster"))
	if err != nil {
		return err
	}
	pages := s.audiences.lists
	if r.FormValue("cluster") != "" {
		pages = s.audiences.cluster
	}
	sse.Serve(s.streams, w, r, func(ctx context.Context, stream *sse.Stream) error {
		return feed(ctx, func(changed bool) error {
			if changed {
				return pages.tell(ctx, stream)
			}
			return stream.Flush()
		})
	})
	return nil
}
