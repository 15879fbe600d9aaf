package rollout

import (
	"cmp"
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
)

// Detail is a rollout as one caller sees it, with only the clusters of their orgs.
type Detail struct {
	cluster.Rollout
	// Members are in the order of their waves. Those that are left out have wave 0.
	Members []cluster.Member
	Groups  []Group
	Cost    cost.Change
	// Missing lists the approvals that it waits for.
	Missing []Missing
	// HasOthers is set if it also has clusters that the caller may not see.
	HasOthers bool
	// SpansOrgs is set if its clusters are in several of the caller's orgs.
	SpansOrgs bool
	// Lapses is when it is aborted, if nothing happens to it.
	Lapses time.Time
	Can    struct{ Approve, Reject, Pause, Steer, Retry, OverrideWindow bool }
}

// Group is clusters whose manifests change alike. The Difference is that of the first.
type Group struct {
	Members []cluster.Member
	Difference
}

// Difference is what a rollout does to one cluster.
type Difference struct {
	Changes  []cluster.Change
	Warnings cluster.Problems
	Diff     string
}

// groupsOf puts destructive groups first, and then the larger ones.
func groupsOf(members []cluster.Member) (groups []Group) {
	places := map[string]int{}
	for _, member := range members {
		if member.State == cluster.MemberLeftOut {
			continue
		}
		if _, known := places[member.Group]; !known {
			places[member.Group], groups = len(groups), append(groups, Group{})
		}
		group := &groups[places[member.Group]]
		group.Members = append(group.Members, member)
	}
	rank := map[bool]int{true: -1}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(rank[a.Members[0].Destructive]-rank[b.Members[0].Destructive], len(b.Members)-len(a.Members))
	})
	return groups
}

// Missing is approvals that one org's clusters still need.
type Missing struct {
	Org string
	// Requirement has the number that is still to be given.
	policy.Requirement
	Clusters int
}

func (s *Service) missing(members []cluster.Member, approvers []policy.Actor) (missing []Missing) {
	type need struct {
		org string
		cluster.Need
	}
	counts := map[need]int{}
	for _, member := range members {
		for _, one := range member.Needs {
			if member.State == cluster.MemberWaiting {
				counts[need{member.Org, one}]++
			}
		}
	}
	for need, count := range counts {
		org, _ := s.Config.Org(need.org)
		required := policy.RequirementsOf(org, []cluster.Need{need.Need})
		if left := required.Missing(approvers, need.org); left > 0 {
			missing = append(missing, Missing{need.org, policy.Requirement{Rule: required[0].Rule, Approvals: left}, count})
		}
	}
	slices.SortFunc(missing, func(a, b Missing) int {
		return cmp.Or(cmp.Compare(a.Org, b.Org), cmp.Compare(a.Rule.Name, b.Rule.Name))
	})
	return missing
}

// missingToday counts only the approvals of those who still have the right to give them.
func (s *Service) missingToday(ctx context.Context, q store.Queries, r cluster.Rollout, members []cluster.Member) ([]Missing, error) {
	var approvers []policy.Actor
	for _, approval := range r.Approvals {
		approver, err := s.Requests.ActorToday(ctx, q, approval.Person)
		if err != nil {
			return nil, err
		}
		approvers = append(approvers, approver)
	}
	return s.missing(members, approvers), nil
}

func spanOrgs(members []cluster.Member) bool {
	return slices.ContainsFunc(members, func(m cluster.Member) bool { return m.Org != members[0].Org })
}

func sees(caller identity.Caller, org string) bool {
	return slices.ContainsFunc(caller.Memberships, func(m policy.Membership) bool { return m.Org == org })
}

// visible returns a rollout with all of its clusters, or NotFound if the caller may see none of them.
func (s *Service) visible(
	ctx context.Context, q store.Queries, caller identity.Caller, id string,
) (cluster.Rollout, []cluster.Member, error) {
	r, err := q.Rollout(ctx, id)
	if err != nil {
		return r, nil, err
	}
	members, err := q.Members(ctx, id)
	if err == nil && !slices.ContainsFunc(members, func(m cluster.Member) bool { return sees(caller, m.Org) }) {
		return cluster.Rollout{}, nil, cluster.Refuse(cluster.NotFound, "There is no such rollout.")
	}
	return r, members, err
}

// maxDetailedGroups keeps a page quick where nearly every cluster changes in its own way. Difference gives the others'.
const maxDetailedGroups = 25

// Rollout returns one rollout.
func (s *Service) Rollout(ctx context.Context, caller identity.Caller, id string) (detail Detail, err error) {
	r, members, err := s.visible(ctx, s.Store.Queries, caller, id)
	if err != nil {
		return detail, err
	}
	detail.Rollout = r
	detail.Members = slices.DeleteFunc(slices.Clone(members), func(m cluster.Member) bool { return !sees(caller, m.Org) })
	detail.SpansOrgs = spanOrgs(detail.Members)
	detail.HasOthers = len(detail.Members) < len(members)
	if r.State == cluster.RolloutPending {
		missing, err := s.missingToday(ctx, s.Store.Queries, r, members)
		if err != nil {
			return detail, err
		}
		detail.Can.Approve = mayApprove(caller, r, missing) == nil
		detail.Can.Reject = s.mayReject(caller, members) == nil && caller.ID != r.Requester.ID
		detail.Missing = slices.DeleteFunc(missing, func(m Missing) bool { return !sees(caller, m.Org) })
	}
	if r.State.Open() {
		detail.Lapses = s.lapseAfter(orgsOf(members)).After(r.ChangedAt)
		detail.Can.Pause = mayPause(caller, r, members) == nil
		detail.Can.Steer = maySteer(caller, r, members) == nil
		detail.Can.OverrideWindow = r.WindowOverride == "" && isAdminOfAll(caller, members)
	}
	detail.Can.Retry = slices.Contains(retriableStates, r.State) && slices.ContainsFunc(members, mayRetry) &&
		maySteer(caller, r, members) == nil
	detail.Groups = groupsOf(detail.Members)
	for i := range min(len(detail.Groups), maxDetailedGroups) {
		detail.Groups[i].Difference, err = s.difference(ctx, id, detail.Groups[i].Members[0].ClusterID)
		if err != nil {
			return detail, err
		}
	}
	detail.Cost, err = s.Store.RolloutCost(ctx, id, caller.Orgs())
	return detail, err
}

// Difference returns what a rollout does to one of its clusters, which is written ORG/NAME.
func (s *Service) Difference(ctx context.Context, caller identity.Caller, id, key string) (Difference, error) {
	_, members, err := s.visible(ctx, s.Store.Queries, caller, id)
	if err != nil {
		return Difference{}, err
	}
	member, err := findMember(caller, members, key)
	if err != nil {
		return Difference{}, err
	}
	return s.difference(ctx, id, member.ClusterID)
}

func findMember(caller identity.Caller, members []cluster.Member, key string) (cluster.Member, error) {
	if i := slices.IndexFunc(members, func(m cluster.Member) bool { return m.Key() == key && sees(caller, m.Org) }); i >= 0 {
		return members[i], nil
	}
	return cluster.Member{}, cluster.Refuse(cluster.NotFound, "The rollout has no such cluster. Name it as ORG/NAME.")
}

func (s *Service) difference(ctx context.Context, id, clusterID string) (Difference, error) {
	stored, err := s.Store.RolloutPlan(ctx, id, clusterID)
	if err != nil {
		return Difference{}, err
	}
	previous, err := s.Store.Revision(ctx, clusterID, stored.Plan.BaseRevision)
	return Difference{stored.Plan.Changes, stored.Findings, request.Diff(previous.Plan, stored.Plan)}, err
}

// Summary is a rollout with the number of the caller's clusters in each state.
type Summary struct {
	cluster.Rollout
	Counts map[cluster.MemberState]int
}

// Summary counts the clusters that the caller sees.
func (d Detail) Summary() Summary {
	counts := map[cluster.MemberState]int{}
	for _, member := range d.Members {
		counts[member.State]++
	}
	return Summary{d.Rollout, counts}
}

// Query narrows a list of rollouts. Its Orgs are set from the caller's rights.
type Query = store.RolloutQuery

// List lists the rollouts that have clusters in the caller's orgs, newest first.
func (s *Service) List(ctx context.Context, caller identity.Caller, query Query) (page store.Page[Summary], err error) {
	query.Orgs = caller.Orgs()
	found, err := s.Store.Rollouts(ctx, query)
	if err != nil {
		return page, err
	}
	page.Next = found.Next
	for _, r := range found.Items {
		counts, err := s.Store.MemberCounts(ctx, r.ID, query.Orgs)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, Summary{r, counts})
	}
	return page, nil
}

// maxAwaiting bounds the work that each page of an approver does.
const maxAwaiting = 20

// Awaiting returns the pending rollouts in the caller's orgs that they have neither started nor approved, if they can approve anything.
func (s *Service) Awaiting(ctx context.Context, caller identity.Caller) ([]cluster.Rollout, error) {
	orgs := caller.ApprovesIn()
	for _, rule := range caller.ApproverRules {
		if rule.IsApprover {
			orgs = append(orgs, rule.Org)
		}
	}
	if len(orgs) == 0 {
		return nil, nil
	}
	pending, err := s.Store.Rollouts(ctx, Query{Orgs: orgs, State: cluster.RolloutPending, Limit: maxAwaiting})
	return slices.DeleteFunc(pending.Items, func(r cluster.Rollout) bool { return r.Requester.ID == caller.ID || hasApproved(caller, r) }), err
}

// Waves returns the clusters of each wave. A wave in which the caller sees none is empty.
func (d Detail) Waves() (waves [][]cluster.Member) {
	for _, member := range d.Members {
		for len(waves) < member.Wave {
			waves = append(waves, nil)
		}
		if member.Wave > 0 {
			waves[member.Wave-1] = append(waves[member.Wave-1], member)
		}
	}
	return waves
}
