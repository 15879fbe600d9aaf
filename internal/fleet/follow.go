package fleet

import (
	"context"
	"errors"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

const (
	// heartbeat is how often a stream proves to be alive, and how long it can outlast a grant that has expired.
	heartbeat      = 15 * time.Second
	entriesPerRead = 200
)

// Feed sends updates until its context or its caller's rights end, or send fails.
// A heartbeat is a call of send with the zero value.
type Feed[T any] func(ctx context.Context, send func(T) error) error

// ErrPruned ends a feed whose reader would miss entries, because they are no longer kept.
var ErrPruned = errors.New("entries after this id have been pruned")

// FollowTimeline returns a feed of the entries after an id.
func (s *Service) FollowTimeline(
	ctx context.Context, caller identity.Caller, org, name string, after int64,
) (Feed[[]cluster.Entry], error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return nil, err
	}
	// A reader who starts from the beginning has not missed what was pruned before.
	var start store.PrunePoint
	if after == 0 {
		start, err = s.Store.PrunePoint(ctx, c.ID)
		if err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, send func([]cluster.Entry) error) error {
		return s.follow(ctx, caller, []store.Topic{store.ClusterTopic(c.ID)}, func(bool) error {
			for {
				entries, err := s.Store.EntriesAfter(ctx, c.ID, after, entriesPerRead)
				if err != nil {
					return err
				}
				if pruned, err := s.Store.PrunePoint(ctx, c.ID); err != nil {
					return err
				} else if pruned.ID > max(after, start.ID) {
					return ErrPruned
				}
				if len(entries) > 0 {
					after = entries[len(entries)-1].ID
				}
				if err := send(entries); err != nil {
					return err
				}
				if len(entries) < entriesPerRead {
					return nil
				}
			}
		})
	}, nil
}

// FollowChanges returns a feed that says only that something changed: in one
// cluster or, with no cluster, in any of the caller's orgs.
func (s *Service) FollowChanges(ctx context.Context, caller identity.Caller, org, clusterID string) (Feed[bool], error) {
	topics := []store.Topic{store.Hubs}
	if clusterID == "" {
		for _, org := range caller.Orgs() {
			topics = append(topics, store.OrgTopic(org))
		}
	} else {
		if _, err := caller.MembershipIn(org); err != nil {
			return nil, err
		}
		if _, err := s.Store.ClusterByID(ctx, org, clusterID); err != nil {
			return nil, err
		}
		topics = append(topics, store.ClusterTopic(clusterID))
	}
	return func(ctx context.Context, send func(bool) error) error { return s.follow(ctx, caller, topics, send) }, nil
}

// follow listens before its first call of wake, so that nothing falls between the two.
func (s *Service) follow(ctx context.Context, caller identity.Caller, topics []store.Topic, wake func(changed bool) error) error {
	rung, stop := s.Store.Listen(topics...)
	defer stop()
	reviewed, stopReviews := s.Store.Listen(store.UserTopic(caller.ID))
	defer stopReviews()
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for changed := true; ; {
		if err := wake(changed); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-rung:
			changed = true
			continue
		case <-reviewed:
		case <-beat.C:
		}
		changed = false
		now, err := s.Identity.Refresh(ctx, caller)
		if err != nil {
			return err
		}
		if !slices.Equal(now.Orgs(), caller.Orgs()) {
			return nil
		}
	}
}
