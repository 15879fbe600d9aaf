package rollout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// patience is how long a wave in which nothing can be opened waits for its own clusters, before it takes later ones.
const patience = 10 * time.Second

// obstacle is why a waiting cluster's request is not opened now. It is the zero value if nothing is in the way.
type obstacle struct {
	note string
	// lasting is set if waiting will not help. expected is set for a window or a freeze, for which there is no deadline.
	lasting, expected bool
}

// fillWave opens requests until the wave has its size. A cluster that has to wait goes in a later wave, which is no larger for it.
func (s *Service) fillWave(ctx context.Context, r cluster.Rollout, status store.WaveStatus) error {
	waiting, err := s.Store.Members(ctx, r.ID, cluster.MemberWaiting)
	if err != nil {
		return err
	}
	check, err := s.newPrecheck(ctx, r, orgsOf(waiting))
	if err != nil {
		return err
	}
	room, began := r.Pace.WaveSize(r.Wave)-status.Opened, time.Now()
	var blocked []cluster.Member
	var errs []error
	var opened int
	var anyWaits, watchedWaits bool
	for _, member := range waiting {
		isStalled := status.Opened == 0 && (!anyWaits || s.Store.Now().Sub(r.ChangedAt) > patience)
		// Later clusters stand in only for a wave that would otherwise have none.
		if member.Wave > r.Wave && !isStalled || opened == room {
			break
		}
		// A cluster whose health cannot be seen proves nothing for those whose health can.
		isWatched := check.clusters[member.ClusterID].Hub != ""
		if member.Wave > r.Wave && watchedWaits && !isWatched {
			continue
		}
		found := check.obstacleTo(member)
		if found.note == "" {
			found, err = s.open(ctx, r, member, began)
			if errors.Is(err, errOvertaken) {
				break
			} else if err != nil {
				errs, found = append(errs, fmt.Errorf("%s: %w", member.Key(), err)), obstacle{note: "Slipway could not check it just now."}
			}
		}
		if found.note == "" {
			opened++
			if member.Wave <= r.Wave {
				status.Opened++
			}
			continue
		}
		anyWaits = anyWaits || !found.lasting
		watchedWaits = watchedWaits || isWatched && !found.lasting
		if next, changed := s.afterObstacle(r, member, found); changed {
			blocked = append(blocked, next)
		}
	}
	return errors.Join(append(errs, s.saveBlocked(ctx, r, blocked))...)
}

func (s *Service) afterObstacle(r cluster.Rollout, member cluster.Member, found obstacle) (_ cluster.Member, changed bool) {
	isNew := found.note != member.Note
	member.Note = found.note
	if found.lasting || !isNew && !found.expected && s.Store.Now().Sub(member.Since) > r.Pace.Deadline {
		member.State = cluster.MemberSetAside
	}
	return member, isNew || member.State == cluster.MemberSetAside
}

func (s *Service) saveBlocked(ctx context.Context, r cluster.Rollout, blocked []cluster.Member) error {
	if len(blocked) == 0 {
		return nil
	}
	return s.ifUnchanged(ctx, r, func(tx *store.Tx, r cluster.Rollout) error {
		for _, member := range blocked {
			stored, err := tx.Member(ctx, r.ID, member.ClusterID)
			if err == nil && stored.State == cluster.MemberWaiting {
				member.Since = tx.Now
				err = tx.SaveMember(ctx, r.ID, member)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// errOvertaken means that another replica, or a person, has moved the rollout on.
var errOvertaken = errors.New("the rollout has moved on")

// open opens one cluster's request, in the transaction that marks it as changing. So it is opened exactly once.
func (s *Service) open(ctx context.Context, r cluster.Rollout, member cluster.Member, began time.Time) (obstacle, error) {
	c, err := s.Store.ClusterByID(ctx, member.Org, member.ClusterID)
	if err != nil {
		return obstacle{}, err
	}
	prepared, err := s.Requests.Prepare(ctx, r, c, began)
	if cluster.CodeOf(err) == cluster.Invalid {
		return obstacle{note: err.Error(), lasting: true}, nil
	} else if err != nil {
		return obstacle{}, err
	}
	if prepared.Digest() != member.Digest {
		return obstacle{note: "Its stored plan is not the one that was approved.", lasting: true}, nil
	}
	var waitsFor string
	outcome := errOvertaken
	err = s.ifUnchanged(ctx, r, func(tx *store.Tx, r cluster.Rollout) error {
		member, memberErr := tx.Member(ctx, r.ID, member.ClusterID)
		status, statusErr := tx.WaveStatus(ctx, r)
		if err := errors.Join(memberErr, statusErr); err != nil {
			return err
		}
		if member.State != cluster.MemberWaiting || status.Opened >= r.Pace.WaveSize(r.Wave) {
			return nil
		}
		outcome = nil
		member.RequestID, waitsFor, err = s.Requests.Open(ctx, tx, prepared, r.Approvals)
		if err != nil {
			return err
		}
		if waitsFor != "" {
			return nil
		}
		member.State, member.Wave, member.Note, member.Since = cluster.MemberChanging, r.Wave, "", tx.Now
		return tx.SaveMember(ctx, r.ID, member)
	})
	if cluster.IsRefusal(err) {
		return obstacle{note: err.Error(), lasting: true}, nil
	}
	return obstacle{note: waitsFor}, errors.Join(err, outcome)
}

// precheck finds the common obstacles without reading a hub, since thousands of clusters may wait for a window.
type precheck struct {
	*Service
	rollout  cluster.Rollout
	clusters map[string]store.Listing
	// holds has those found so far, by org and labels.
	holds map[string]policy.Hold
}

func (s *Service) newPrecheck(ctx context.Context, r cluster.Rollout, orgs []string) (precheck, error) {
	check := precheck{s, r, map[string]store.Listing{}, map[string]policy.Hold{}}
	listings, err := s.Store.Listings(ctx, orgs...)
	for _, listing := range listings {
		check.clusters[listing.ID] = listing
	}
	return check, err
}

func (p precheck) obstacleTo(member cluster.Member) obstacle {
	c, exists := p.clusters[member.ClusterID]
	hub := p.HubStatus(c.Hub)
	switch {
	case !exists || c.Phase == cluster.Deleting:
		return obstacle{note: "It has been deleted.", lasting: true}
	case c.Revision != member.BaseRevision:
		return obstacle{note: "It has been changed since the rollout was reviewed.", lasting: true}
	case c.Phase == cluster.Hibernating:
		return obstacle{note: "It is hibernating.", lasting: true}
	case c.Hub != "" && (!hub.Initialized || hub.Fault != ""):
		return obstacle{note: "Its hub cannot be read just now."}
	case c.Hub != "" && c.Phase.Tone() == cluster.Busy:
		return obstacle{note: "It is busy with an earlier change."}
	case p.rollout.WindowOverride != "":
		return obstacle{}
	}
	key := fmt.Sprint(c.Org, c.Labels)
	if _, known := p.holds[key]; !known {
		org, _ := p.Config.Org(c.Org)
		p.holds[key] = policy.HoldOn(org, p.Store.Now(), c.Labels)
	}
	return obstacle{note: p.holds[key].Cause, expected: true}
}
