package web

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/sse"
)

// throttle limits the change events sent to a group of open pages. Each event makes a page reload its content,
// so the pages share one rate limit, and the server's load stays level however many are open.
type throttle struct {
	// pace is the least time between two events to one page.
	pace    time.Duration
	limiter *rate.Limiter
}

// throttles keeps separate limits, so that a busy org's list pages do not delay the page of one cluster.
type throttles struct{ cluster, lists throttle }

func newThrottles() throttles {
	return throttles{
		cluster: throttle{100 * time.Millisecond, rate.NewLimiter(100, 20)},
		lists:   throttle{750 * time.Millisecond, rate.NewLimiter(20, 5)},
	}
}

// sendChange sends a page one change event, as soon as the rate limit allows.
func (a throttle) sendChange(ctx context.Context, stream *sse.Stream) error {
	if !a.limiter.Allow() {
		// Send the headers now, so that the browser sees the stream open while it waits for its turn.
		if err := stream.Flush(); err != nil {
			return err
		}
		if err := a.awaitTurn(ctx, stream); err != nil {
			return err
		}
	}
	stream.Add("", []byte("changed"))
	defer time.Sleep(a.pace)
	return stream.Flush()
}

// waitingHeartbeat keeps proxies from closing a stream that waits for its turn.
const waitingHeartbeat = 10 * time.Second

func (a throttle) awaitTurn(ctx context.Context, stream *sse.Stream) error {
	reservation := a.limiter.Reserve()
	turn := time.After(reservation.Delay())
	for {
		select {
		case <-turn:
			return nil
		case <-ctx.Done():
			reservation.Cancel()
			return ctx.Err()
		case <-time.After(waitingHeartbeat):
			if err := stream.Flush(); err != nil {
				return err
			}
		}
	}
}

func (s *server) streamChanges(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	feed, err := s.Fleet.FollowChanges(r.Context(), caller, r.FormValue("org"), r.FormValue("cluster"))
	if err != nil {
		return err
	}
	pages := s.throttles.lists
	if r.FormValue("cluster") != "" {
		pages = s.throttles.cluster
	}
	sse.Serve(s.streams, w, r, func(ctx context.Context, stream *sse.Stream) error {
		return feed(ctx, func(changed bool) error {
			if changed {
				return pages.sendChange(ctx, stream)
			}
			return stream.Flush()
		})
	})
	return nil
}
