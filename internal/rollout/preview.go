package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
)

// Preview is a rollout that has not been stored. It has no ID or State.
type Preview struct {
	Detail
	// plans has those of the Members that are not left out, by the cluster's id.
	plans map[string]*planned
}

// planned is one cluster's part in a preview.
type planned struct {
	cluster.Member
	stored   store.StoredPlan
	template cluster.Template
	cost     cost.Change
	diff     string
	// unwatched is set for a cluster whose target feeds no hub that Slipway sees.
	unwatched bool
}

// Preview plans an order for each of its clusters, and stores nothing.
func (s *Service) Preview(ctx context.Context, caller identity.Caller, order Order) (preview Preview, err error) {
	caller.Actor = caller.ForRollout()
	pace, err := order.check()
	if err != nil {
		return preview, err
	}
	selected, err := s.selection(ctx, caller, order)
	if err != nil {
		return preview, err
	}
	began := time.Now()
	all := make([]*planned, len(selected))
	err = request.InParallel(ctx, len(selected), func(ctx context.Context, i int) (err error) {
		all[i], err = s.plan(ctx, caller, selected[i].Cluster, order.Change, began)
		return err
	})
	if err != nil {
		return preview, err
	}
	changed := slices.DeleteFunc(slices.Clone(all), func(p *planned) bool { return p.State == cluster.MemberLeftOut })
	pace.Waves, _ = order.waveSizes(len(changed)) // They have been checked.
	assignWaves(changed, pace)

	preview.plans = map[string]*planned{}
	for _, p := range changed {
		preview.plans[p.ClusterID] = p
		preview.Cost = preview.Cost.Plus(p.cost)
	}
	for _, p := range all {
		preview.Members = append(preview.Members, p.Member)
	}
	slices.SortFunc(preview.Members, func(a, b cluster.Member) int {
		return cmp.Or(a.Wave-b.Wave, cmp.Compare(a.Org, b.Org), cmp.Compare(a.Name, b.Name))
	})
	preview.Rollout = cluster.Rollout{
		Requester: caller.Person, Reason: order.Reason, Change: order.Change, Pace: pace, Digest: cluster.RolloutDigest(pace, preview.Members),
	}
	preview.SpansOrgs = spanOrgs(preview.Members)
	preview.Missing = s.missing(preview.Members, nil)
	preview.Groups = groupsOf(preview.Members)
	for i := range preview.Groups {
		first := preview.plans[preview.Groups[i].Members[0].ClusterID]
		preview.Groups[i].Difference = Difference{first.stored.Plan.Changes, first.stored.Findings, first.diff}
	}
	return preview, nil
}

// assignWaves goes by org and name. Clusters whose health cannot be seen go last, since they would prove nothing for the others.
func assignWaves(clusters []*planned, pace cluster.Pace) {
	rank := map[bool]int{true: 1}
	slices.SortFunc(clusters, func(a, b *planned) int {
		return cmp.Or(rank[a.unwatched]-rank[b.unwatched], cmp.Compare(a.Org, b.Org), cmp.Compare(a.Name, b.Name))
	})
	for wave := 1; len(clusters) > 0; wave++ {
		size := min(pace.WaveSize(wave), len(clusters))
		for _, p := range clusters[:size] {
			p.Wave = wave
		}
		clusters = clusters[size:]
	}
}

func (s *Service) selection(ctx context.Context, caller identity.Caller, order Order) ([]store.Listing, error) {
	orgs := order.Orgs
	for _, org := range orgs {
		if err := caller.MayRequest(org); err != nil {
			return nil, err
		}
	}
	if len(orgs) == 0 {
		orgs = caller.RequestsIn()
	}
	if len(orgs) == 0 {
		return nil, cluster.Refuse(cluster.Forbidden, "Only the members of an org, and platform admins, can start a rollout.")
	}
	selected, _, err := s.Fleet.Matching(ctx, orgs, order.Filter)
	if cluster.CodeOf(err) == cluster.Malformed {
		return nil, cluster.Refuse(cluster.Invalid, "%v", err)
	} else if err != nil {
		return nil, err
	}
	if len(order.Clusters) > 0 {
		named := sets.New(order.Clusters...)
		selected = slices.DeleteFunc(selected, func(c store.Listing) bool { return !named.Has(c.Org + "/" + c.Name) })
	}
	if order.Change.Reverses != "" {
		selected, err = s.changedBy(ctx, caller, order.Change.Reverses, selected)
	}
	if len(selected) > MaxClusters {
		return nil, cluster.Refuse(cluster.TooLarge, "A rollout can have at most %d clusters, and this selects %d.", MaxClusters, len(selected))
	}
	return selected, err
}

// plan leaves a cluster out, with the reason, if a single request for the change would be refused.
func (s *Service) plan(
	ctx context.Context, caller identity.Caller, c cluster.Cluster, change cluster.RolloutChange, began time.Time,
) (*planned, error) {
	p := &planned{Member: cluster.Member{ClusterID: c.ID, Org: c.Org, Name: c.Name, State: cluster.MemberLeftOut}, unwatched: c.Hub == ""}
	preview, err := s.previewOne(ctx, caller, c, change, began)
	if refusal, refused := errors.AsType[*cluster.Error](err); refused {
		p.Note = refusal.Message
		return p, nil
	} else if err != nil {
		return nil, err
	}
	switch blockers := preview.Problems.Where(cluster.Problem.Blocks); {
	case len(blockers) > 0:
		p.Note = explain(blockers[0])
	case preview.Unchanged():
		p.Note = "It has this change already."
	case c.Phase == cluster.Hibernating:
		p.Note = "It is hibernating, and so cannot show that it is healthy."
	default:
		p.State, p.Note = cluster.MemberWaiting, preview.Hold.Cause
		p.stored = store.StoredPlan{Spec: preview.Draft.Spec, Plan: preview.Plan, Findings: preview.Problems}
		p.template, p.cost, p.diff = preview.Template, preview.Cost, request.Diff(preview.Previous, preview.Plan)
		p.MemberReview = cluster.MemberReview{
			Digest: preview.Plan.Digest(), BaseRevision: preview.Plan.BaseRevision, Group: groupKey(c, preview.Plan, p.diff),
			Destructive: preview.Plan.Destructive(), Needs: preview.Needs.Needs(),
		}
	}
	return p, nil
}

func (s *Service) previewOne(
	ctx context.Context, caller identity.Caller, c cluster.Cluster, change cluster.RolloutChange, began time.Time,
) (request.Preview, error) {
	draft, err := s.Requests.DraftOfChange(ctx, caller, c.Org, c.Name, change)
	if err == nil && change.Reverses != "" {
		draft, err = s.reversed(ctx, change.Reverses, c, draft)
	}
	if err != nil {
		return request.Preview{}, err
	}
	return s.Requests.PreviewForRollout(ctx, caller, draft, began)
}

func explain(problem cluster.Problem) string {
	if problem.In == cluster.InName || problem.In == cluster.InPolicy {
		return problem.Message
	}
	return strings.TrimSpace(problem.Field() + " " + problem.Message)
}

// groupKey is the same for plans whose summaries and changed lines differ only in the cluster's name and revision.
func groupKey(c cluster.Cluster, plan cluster.Plan, diff string) string {
	var text strings.Builder
	for _, change := range plan.Changes {
		fmt.Fprintln(&text, change.Destructive, change.Text)
	}
	for line := range strings.Lines(diff) {
		// The first update of a cluster may be what gives it annotations.
		isMark := strings.Contains(line, cluster.RevisionAnnotation) || line == "+  annotations:\n"
		if (line[0] == '+' || line[0] == '-') && !isMark {
			text.WriteString(line)
		}
	}
	ownName := regexp.MustCompile(`\b` + regexp.QuoteMeta(c.Name) + `\b`)
	return cluster.Checksum(ownName.ReplaceAllLiteralString(text.String(), "NAME"))[:23]
}

// Start stores a rollout. It runs at once if none of its clusters needs an approval. If a digest is given, it must be the preview's.
func (s *Service) Start(ctx context.Context, caller identity.Caller, order Order, reviewedDigest string) (Detail, error) {
	preview, err := s.Preview(ctx, caller, order)
	if err != nil {
		return Detail{}, err
	}
	if len(preview.plans) == 0 {
		return Detail{}, nothingToDo(preview.Members)
	}
	if reviewedDigest != "" && reviewedDigest != preview.Digest {
		return Detail{}, cluster.Refuse(cluster.Conflict, "The clusters or their manifests have changed since the preview. Review it again.")
	}
	r := preview.Rollout
	r.ID, r.State = store.NewID(), cluster.RolloutPending
	if len(preview.Missing) == 0 {
		r.State = cluster.RolloutRunning
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		r.CreatedAt = tx.Now
		if err := storePreview(ctx, tx, r, preview); err != nil {
			return err
		}
		if r.State == cluster.RolloutPending {
			if err := tx.NotifyOfRollout(ctx, r, cluster.ApprovalNeeded, r.Requester.Name+"'s rollout needs approval"); err != nil {
				return err
			}
		}
		return record(ctx, tx, r, caller.Person, started, r.Reason)
	})
	if err != nil {
		return Detail{}, err
	}
	return s.Rollout(ctx, caller, r.ID)
}

func nothingToDo(leftOut []cluster.Member) error {
	if len(leftOut) == 0 {
		return cluster.Refuse(cluster.Invalid, "No cluster matches.")
	}
	return cluster.Refuse(cluster.Invalid, "Every cluster that matches is left out. For %s: %s", leftOut[0].Key(), leftOut[0].Note)
}

func storePreview(ctx context.Context, tx *store.Tx, r cluster.Rollout, preview Preview) error {
	if err := tx.SaveRollout(ctx, r); err != nil {
		return err
	}
	costs := map[string]cost.Change{}
	snapshots := snapshotHashes{}
	for _, member := range preview.Members {
		member.Since = tx.Now
		if err := tx.SaveMember(ctx, r.ID, member); err != nil {
			return err
		}
		p := preview.plans[member.ClusterID]
		if p == nil {
			continue
		}
		hash, err := snapshots.put(ctx, tx, p.template)
		if err != nil {
			return err
		}
		p.stored.Snapshot = hash
		if err := tx.AddRolloutPlan(ctx, r.ID, member.ClusterID, p.stored); err != nil {
			return err
		}
		costs[member.Org] = costs[member.Org].Plus(p.cost)
	}
	for org, change := range costs {
		if err := tx.AddRolloutCost(ctx, r.ID, org, change); err != nil {
			return err
		}
	}
	return nil
}

// snapshotHashes saves encoding a large template again for each cluster, while all other writes wait.
type snapshotHashes map[string]cluster.Template

func (known snapshotHashes) put(ctx context.Context, tx *store.Tx, template cluster.Template) (string, error) {
	for hash, other := range known {
		if reflect.DeepEqual(other, template) {
			return hash, nil
		}
	}
	hash, err := tx.PutSnapshot(ctx, template)
	known[hash] = template
	return hash, err
}
