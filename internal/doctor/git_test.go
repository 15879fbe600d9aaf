package doctor

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
)

// slowRepository answers at once, and takes a while to fetch.
type slowRepository struct {
	delivery.Target
	fetchTakes time.Duration
	fetchErr   error
}

func (slowRepository) Probe(context.Context) error              { return nil }
func (slowRepository) ProbeWrite(context.Context) (bool, error) { return true, nil }

func (r slowRepository) ProbeFetch(ctx context.Context) error {
	select {
	case <-time.After(r.fetchTakes):
		return r.fetchErr
	case <-ctx.Done():
		return errors.New("the connection was closed")
	}
}

func TestASlowRepositoryIsNotCalledBroken(t *testing.T) {
	for want, remote := range map[Verdict]slowRepository{
		OK:      {fetchTakes: 10 * time.Second},
		Warning: {fetchTakes: 2 * time.Minute},
		Failure: {fetchErr: errors.New("no space left on device")},
	} {
		synctest.Test(t, func(t *testing.T) {
			e := checker{Wiring: Wiring{GitTarget: func(config.Git) (delivery.Target, error) { return remote, nil }}}
			if report := e.git(t.Context(), config.Target{Git: &config.Git{}}); len(report) != 1 || report[0].Verdict != want {
				t.Errorf("got %+v, want %s", report, want)
			}
		})
	}
}
