package rollout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

const (
	runningPoll = 500 * time.Millisecond
	idlePoll    = 30 * time.Second
)

// Run advances the rollouts until the context ends. Every replica may run it: each step checks, in its own transaction,
// that it is still due, and nothing is kept in memory between steps.
func (s *Service) Run(ctx context.Context, log *slog.Logger) {
	changed, stop := s.Store.Listen(store.Rollouts)
	defer stop()
	for {
		moving, err := s.Advance(ctx)
		if err != nil && ctx.Err() == nil {
			log.Error("advancing rollouts", "error", err)
		}
		pause := idlePoll
		if moving {
			pause = runningPoll
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(pause):
		}
	}
}

// Advance takes each rollout as far as it can go now. It reports whether one has more to do without anybody's help.
func (s *Service) Advance(ctx context.Context) (moving bool, err error) {
	rollouts, err := s.Store.RolloutsInProgress(ctx)
	errs := []error{err}
	for _, r := range rollouts {
		active, err := s.advance(ctx, r)
		if err != nil {
			errs = append(errs, fmt.Errorf("rollout %s: %w", r.ID, err))
		}
		moving = moving || active || r.State == cluster.RolloutRunning
	}
	return moving, errors.Join(errs...)
}

func (s *Service) advance(ctx context.Context, r cluster.Rollout) (active bool, err error) {
	defer cluster.RecoverInto(&err)
	members, err := s.Store.Members(ctx, r.ID, cluster.MemberChanging, cluster.MemberSoaking)
	if err != nil {
		return false, err
	}
	for _, member := range members {
		if err := s.watch(ctx, r, member); err != nil {
			return true, err
		}
	}
	if len(members) == 0 || r.State == cluster.RolloutPaused {
		if err := s.lapseIfUnused(ctx, r); err != nil {
			return false, err
		}
	}
	if r.State == cluster.RolloutRunning {
		err = s.moveOn(ctx, r.ID)
	}
	return len(members) > 0, err
}

// moveOn fills the wave under way, and begins the next one once that has ended.
func (s *Service) moveOn(ctx context.Context, id string) error {
	r, err := s.Store.Rollout(ctx, id)
	if err != nil {
		return err
	}
	status, err := s.Store.WaveStatus(ctx, r)
	if err != nil {
		return err
	}
	if r.State == cluster.RolloutRunning && r.Wave > 0 && status.Waiting > 0 && status.Opened < r.Pace.WaveSize(r.Wave) {
		if err := s.fillWave(ctx, r, status); err != nil {
			return err
		}
	}
	if status.Active > 0 {
		return nil
	}
	return s.ifUnchanged(ctx, r, func(tx *store.Tx, r cluster.Rollout) error {
		status, err := tx.WaveStatus(ctx, r)
		switch {
		case err != nil:
			return err
		case r.State != cluster.RolloutRunning, status.Active > 0:
			return nil
		case status.Waiting == 0:
			r.State = cluster.RolloutCompleted
			return announce(ctx, tx, r, completed, "has completed")
		case r.Wave == 0 || status.Opened > 0:
			r.Wave++
			return tx.SaveRollout(ctx, r)
		}
		return nil
	})
}

// ifUnchanged runs a step in a transaction, unless the rollout has changed its state or its wave since it was seen.
func (s *Service) ifUnchanged(ctx context.Context, seen cluster.Rollout, step func(*store.Tx, cluster.Rollout) error) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		r, err := tx.Rollout(ctx, seen.ID)
		if err != nil {
			return err
		}
		if r.State != seen.State || r.Wave != seen.Wave || !r.ChangedAt.Equal(seen.ChangedAt) {
			return nil
		}
		return step(tx, r)
	})
}

// announce records a step that Slipway has taken by itself, and notifies people of it.
func announce(ctx context.Context, tx *store.Tx, r cluster.Rollout, action, words string) error {
	if err := tx.NotifyOfRollout(ctx, r, cluster.RolloutChanged, r.Requester.Name+"'s rollout "+words); err != nil {
		return err
	}
	return record(ctx, tx, r, cluster.Slipway, action, r.Outcome)
}

// lapseAfter is the shortest time for which one of the orgs lets a request lie.
func (s *Service) lapseAfter(orgs []string) (shortest cluster.Duration) {
	for _, name := range orgs {
		if org, configured := s.Config.Org(name); configured && (shortest == 0 || org.LapseAfter < shortest) {
			shortest = org.LapseAfter
		}
	}
	return shortest
}

func (s *Service) hasLapsed(r cluster.Rollout, orgs []string, now time.Time) bool {
	limit := s.lapseAfter(orgs)
	return limit > 0 && !limit.After(r.ChangedAt).After(now)
}

func (s *Service) lapseIfUnused(ctx context.Context, r cluster.Rollout) error {
	orgs, err := s.Store.RolloutOrgs(ctx, r.ID)
	if err != nil {
		return err
	}
	if !r.State.Open() || !s.hasLapsed(r, orgs, s.Store.Now()) {
		return nil
	}
	return s.ifUnchanged(ctx, r, func(tx *store.Tx, r cluster.Rollout) error {
		r.State, r.Outcome = cluster.RolloutAborted, "It lapsed, as nothing happened to it for "+s.lapseAfter(orgs).String()+"."
		return announce(ctx, tx, r, aborted, "has lapsed")
	})
}
