package rollout_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/rollout"
)

func TestEachOrgApprovesAndSeesOnlyItsOwnClusters(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 1)
		theirs := p.Create("g1", hub)
		theirs.Spec.Org = "globex"
		made, err := p.Requests.Submit(t.Context(), p.As(outsider), theirs, "")
		expect.NoError(t, err)
		p.Finish(p.Approve(made, platform))
		p.MarkReady(made.Plan.MainObject().Ref)
		p.SetRules(config.ApprovalRule{Name: "rings", When: "has(labels.ring)", Approvals: new(1), Approvers: []string{"sre"}})
		ctx, s, order := t.Context(), p.Rollouts, labelling("ring", "a", "2")

		own := start(t, p, dev, order)
		expect.Refused(t, expect.Err(s.Rollout(ctx, p.As(outsider), own.id)), cluster.NotFound)
		expect.NoError(t, expect.Err(s.Reject(ctx, p.As(admin), own.id, "", "Use the other")))
		expect.Refused(t, expect.Err(s.Start(ctx, p.As(viewer), order, "")), cluster.Forbidden)
		expect.Refused(t, expect.Err(s.Start(ctx, p.As(dev), order, "sha256:old")), cluster.Conflict)

		r := start(t, p, platform, order)
		digest := r.detail().Digest
		expect.Equal(t, "missing", len(r.detail().Missing), 2)
		expect.Refused(t, expect.Err(s.Approve(ctx, p.As(platform), r.id, digest)), cluster.Forbidden, "own")
		expect.Refused(t, expect.Err(s.Approve(ctx, p.As(admin), r.id, digest)), cluster.Forbidden)
		expect.Refused(t, expect.Err(s.Approve(ctx, p.As(sre), r.id, "sha256:other")), cluster.Conflict)
		awaiting, err := s.Awaiting(ctx, p.As(sre))
		expect.NoError(t, err)
		expect.Equal(t, "awaiting", len(awaiting), 1)

		seen, err := s.Approve(ctx, p.As(outsider), r.id, digest)
		expect.NoError(t, err)
		expect.Equal(t, "what globex sees", fmt.Sprint(seen.State, len(seen.Members), seen.Missing, seen.HasOthers), "pending1 [] true")
		expect.Refused(t, expect.Err(s.Difference(ctx, p.As(outsider), r.id, "acme/c1")), cluster.NotFound)
		expect.Refused(t, expect.Err(s.Abort(ctx, p.As(outsider), r.id, "")), cluster.Forbidden)
		list, err := s.List(ctx, p.As(outsider), rollout.Query{Limit: 10})
		expect.NoError(t, err)
		expect.Equal(t, "globex's list", fmt.Sprint(len(list.Items), list.Items[0].Counts), "1 map[waiting:1]")

		expect.NoError(t, expect.Err(s.Approve(ctx, p.As(sre), r.id, digest)))
		r.runFor(12 * time.Second)
		r.expect(cluster.RolloutCompleted, "c1:1:done g1:1:done")
		expect.Equal(t, "approvals of acme's request", len(p.Stored(p.Revision("c1")).Approvals), 1)
	})
}

func TestSkipAndAbortWithdrawWhatIsNotWritten(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 4)
		r := start(t, p, dev, labelling("ring", "a", "2"), admin)
		r.advance()
		r.advance()
		expect.Refused(t, expect.Err(p.Rollouts.Skip(t.Context(), p.As(dev), r.id, "acme/c1")), cluster.Forbidden)
		expect.NoError(t, expect.Err(p.Rollouts.Skip(t.Context(), p.As(admin), r.id, "acme/c1")))
		expect.NoError(t, expect.Err(p.Rollouts.Skip(t.Context(), p.As(dev), r.id, "acme/c3")))
		expect.NoError(t, expect.Err(p.Rollouts.Abort(t.Context(), p.As(dev), r.id, "Wrong ring")))
		r.runFor(6 * time.Second)
		r.expect(cluster.RolloutAborted, "c1:1:skipped c2:1:set-aside c3:2:skipped c4:2:waiting")
		expect.Equal(t, "revisions", p.Cluster("c1").Revision+p.Cluster("c2").Revision, 2)
		rows, err := p.Fleet.Audit(t.Context(), p.As(admin), acme, fleet.AuditQuery{Search: r.id, Limit: 10})
		expect.NoError(t, err)
		expect.Contains(t, rows.Items, "RolloutStarted", "RolloutApproved", "acme/c3", "Wrong ring")
	})
}

func TestAnOrderThatMakesNoSenseIsRefusedWithItsField(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		create(p, 1)
		for want, change := range map[string]func(*rollout.Order){
			"change needs":        func(o *rollout.Order) { o.Change.Labels = nil },
			"waves[1]":            func(o *rollout.Order) { o.Waves = []string{"1", "0%"} },
			"soak":                func(o *rollout.Order) { o.Soak = "-1s" },
			"maxFailures":         func(o *rollout.Order) { o.MaxFailures = -1 },
			"selector":            func(o *rollout.Order) { o.Filter.Selector = "a in" },
			"No cluster":          func(o *rollout.Order) { o.Clusters = []string{"acme/other"} },
			"left out":            func(o *rollout.Order) { o.Change.Upgrade = "latest" },
			"must be a whole":     func(o *rollout.Order) { o.Change.Set = []string{"controlPlane.replicas=many"} },
			"this change already": func(o *rollout.Order) { o.Change.Labels = map[string]*string{"ring": nil} },
		} {
			order := labelling("ring", "a")
			change(&order)
			expect.Refused(t, expect.Err(p.Rollouts.Start(t.Context(), p.As(dev), order, "")), cluster.Invalid, want)
		}
	})
}

// The same seed plays twice: once with a rollout, and once with single requests by the same people, in the same order.
func TestARolloutWritesNothingThatSingleRequestsCouldNot(t *testing.T) {
	t.Parallel()
	var written, held int
	for seed := range uint64(24) {
		var byRollout, bySingles []int
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Run("rollout", func(t *testing.T) { run(t, func(t *testing.T, p *Portal) { byRollout = play(t, p, seed, true) }) })
			t.Run("singles", func(t *testing.T) { run(t, func(t *testing.T, p *Portal) { bySingles = play(t, p, seed, false) }) })
		})
		for i := range byRollout {
			if byRollout[i] > bySingles[i] {
				t.Errorf("seed %d: the rollout gave the revisions %v, and single requests %v", seed, byRollout, bySingles)
			}
			written, held = written+byRollout[i]-1, held+2-bySingles[i]
		}
	}
	if written < 5 || held < 5 {
		t.Errorf("only %d changes were written and %d held back, which proves little", written, held)
	}
}

func play(t *testing.T, p *Portal, seed uint64, asRollout bool) (revisions []int) {
	random := rand.New(rand.NewPCG(seed, 17))
	names := []string{"c1", "c2", "c3"}
	create(p, len(names))
	policies := []func(*config.Org){
		func(*config.Org) {},
		func(org *config.Org) { org.Approvals = new(0) },
		func(org *config.Org) { org.Quota.Nodes = new(12) },
		func(org *config.Org) {
			org.Rules = append(org.Rules, config.ApprovalRule{Name: fmt.Sprint("two", len(org.Rules)), When: `name == "c2"`, Approvals: new(2)})
		},
		func(org *config.Org) {
			org.Rules = append(org.Rules, config.ApprovalRule{Name: fmt.Sprint("sre", len(org.Rules)), When: `target == "hub"`, Approvals: new(1), Approvers: []string{"sre"}})
		},
		func(org *config.Org) {
			org.Rules = append(org.Rules, config.ApprovalRule{Name: fmt.Sprint("no", len(org.Rules)), When: `name == "c3"`, Refuse: "No."})
		},
		func(org *config.Org) {
			org.Presets = []config.ValuesLayer{{Templates: []string{"*"}, Locked: []cluster.Path{"controlPlane"}}}
		},
		func(org *config.Org) { org.Freezes = []config.Period{{Name: "always"}} },
	}
	tighten := func() {
		p.Configure(func(_ *config.Config, org *config.Org) { policies[random.IntN(len(policies))](org) })
	}
	tighten()
	approvers := []string{admin, admin2, sre}[:1+random.IntN(3)]
	const edit = "controlPlane.replicas=3"
	var started rollout.Detail
	if asRollout {
		started, _ = p.Rollouts.Start(t.Context(), p.As(dev), rollout.Order{Change: cluster.RolloutChange{Set: []string{edit}}, Waves: []string{"3"}}, "")
		for _, name := range approvers {
			_, _ = p.Rollouts.Approve(t.Context(), p.As(name), started.ID, started.Digest)
		}
	}
	// What changes between the approval and the wave holds for single requests that are made at the time of the wave.
	tighten()
	if random.IntN(4) == 0 {
		p.SetGroups([]string{dev, admin}[random.IntN(2)], "acme-viewers")
	}
	for _, name := range names {
		if draft, err := p.Requests.DraftOfCluster(t.Context(), p.As(dev), acme, name, cluster.Update); err == nil && !asRollout {
			draft.Set = []string{edit}
			request, _ := p.TrySubmit(draft)
			for _, name := range approvers {
				_, _ = p.TryApprove(request, name)
			}
		}
	}
	runner{p, t, started.ID}.runFor(6 * time.Second)
	for _, name := range names {
		revisions = append(revisions, p.Cluster(name).Revision)
	}
	return revisions
}
