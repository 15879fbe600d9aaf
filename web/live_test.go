package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"slipway.dev/slipway/web/sse"
)

type streamRecorder struct{ *httptest.ResponseRecorder }

func (streamRecorder) SetWriteDeadline(time.Time) error { return nil }

func TestOpenListsShareOneRateOfChangeEvents(t *testing.T) {
	for pages, wantEach := range map[int]int{1: 80, 10: 80, 400: 3} {
		synctest.Test(t, func(t *testing.T) {
			minute, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			lists := newThrottles().lists
			var open sync.WaitGroup
			for range pages {
				open.Go(func() {
					page := streamRecorder{httptest.NewRecorder()}
					sse.Serve(minute, page, httptest.NewRequest(http.MethodGet, "/live", nil), func(ctx context.Context, stream *sse.Stream) (err error) {
						for err == nil && ctx.Err() == nil {
							err = lists.sendChange(ctx, stream)
						}
						return err
					})
					if told := strings.Count(page.Body.String(), "data: changed"); told < wantEach-1 || told > wantEach+2 {
						t.Errorf("one of %d pages was told %d times in a minute, want about %d", pages, told, wantEach)
					}
				})
			}
			open.Wait()
		})
	}
}

func TestAPageThatWaitsForItsTurnGetsHeartbeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := throttle{limiter: rate.NewLimiter(rate.Every(45*time.Second), 1)}
		busy.limiter.Allow()
		page := streamRecorder{httptest.NewRecorder()}
		sse.Serve(t.Context(), page, httptest.NewRequest(http.MethodGet, "/live", nil), busy.sendChange)
		if want := "retry: 2000\n\n" + strings.Repeat(":\n\n", 4) + "data: changed\n\n"; page.Body.String() != want {
			t.Errorf("got %q", page.Body)
		}
	})
}
