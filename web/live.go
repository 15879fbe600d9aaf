package web

import (
	"context"
	"net/http"
	"time"

	"slipway.dev/slipway/internal/portal"
	"slipway.dev/slipway/web/sse"
)

// Each event makes a page fetch itself again, so a busy org is heard from less often than one cluster.
const (
	clusterPace = 100 * time.Millisecond
	orgPace     = 750 * time.Millisecond
)

func (s *server) streamChanges(w http.ResponseWriter, r *http.Request, caller portal.Caller) error {
	feed, err := s.portal.FollowChanges(r.Context(), caller, r.FormValue("org"), r.FormValue("cluster"))
	if err != nil {
		return err
	}
	pace := orgPace
	if r.FormValue("cluster") != "" {
		pace = clusterPace
	}
	sse.Serve(s.streams, w, r, func(ctx context.Context, stream *sse.Stream) error {
		return feed(ctx, func(changed bool) error {
			if changed {
				stream.Add("", []byte("changed"))
				defer time.Sleep(pace)
			}
			return stream.Flush()
		})
	})
	return nil
}
