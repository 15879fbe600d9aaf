package request_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/expect"
)

// lastEvent returns the message of a request's newest timeline entry of one action.
func lastEvent(p *Portal, r cluster.Request, action cluster.Action) (message string) {
	for _, entry := range p.Detail(r, dev).History {
		if entry.Type == string(action) {
			message = entry.Message
		}
	}
	return message
}

func limitClusters(p *Portal, clusters int) {
	p.Configure(func(_ *config.Config, org *config.Org) { org.Quota.Clusters = &clusters })
}

func TestAReopenedPullRequestHoldsItsNameAndRangeAgain(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		host := p.UsePullRequests()
		addPools(p, 0, "v4")
		r := host.Open(p.Create("c1", git))
		for range 2 {
			expect.State(t, host.Set(r, forge.Closed), cluster.Rejected)
			p.Restart(0)
			expect.State(t, host.Set(r, forge.Open), cluster.AwaitingMerge)
		}
		expect.Equal(t, "phase", p.Cluster("c1").Phase, cluster.Requested)
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c1", git))), cluster.Conflict, "The name is taken")
		expect.Equal(t, "the next range", rangesOf(p.Submit(p.Create("c2", git))), "10.64.64.0/18")

		expect.State(t, host.Set(r, forge.Merged), cluster.Delivered)
		expect.Equal(t, "the revision's request", p.Revision("c1").ID, r.ID)
	})
}

func TestAReopenedPullRequestIsClosedAgainIfItsRequestNoLongerPasses(t *testing.T) {
	for words, meanwhile := range map[string]func(*Portal){
		"The name is taken":           func(p *Portal) { p.Submit(p.Create("c1", hub)) },
		"10.64.0.0/18":                func(p *Portal) { p.Submit(p.Create("c2", hub)) },
		"Over quota":                  func(p *Portal) { limitClusters(p, 0) },
		"may no longer make requests": func(p *Portal) { p.SetGroups(dev, "acme-viewers") },
		"no longer counts":            func(p *Portal) { p.SetGroups(admin) },
		"rules now ask for":           func(p *Portal) { p.SetRules(config.ApprovalRule{Name: "all", When: "true", Approvals: new(2)}) },
	} {
		t.Run(words[:10], func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				host := p.UsePullRequests()
				addPools(p, 0, "v4")
				r := host.Open(p.Create("c1", git))
				host.Set(r, forge.Closed)
				meanwhile(p)
				expect.State(t, host.Set(r, forge.Open), cluster.Rejected)
				expect.Equal(t, "the pull request", host.State(r), forge.Closed)
				expect.Contains(t, lastEvent(p, r, cluster.ClosePullAgain), words)
			})
		})
	}
}

func TestReopeningAnUpdateNeedsTheClusterAsItWas(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		host := p.UsePullRequests()
		first := host.Open(p.Update("c1", "controlPlane.replicas=3"))
		host.Set(first, forge.Closed)
		second := host.Open(p.Update("c1", "controlPlane.replicas=5"))
		host.Set(second, forge.Closed)

		expect.State(t, host.Set(first, forge.Open), cluster.Rejected)
		expect.Contains(t, lastEvent(p, first, cluster.ClosePullAgain), "c1 has had another request since")
		expect.State(t, host.Set(second, forge.Open), cluster.AwaitingMerge)
		expect.State(t, host.Set(second, forge.Merged), cluster.Delivered)
	})
}

func TestReopeningUndoesNeitherAWithdrawalNorASendingBack(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		host := p.UsePullRequests()
		withdrawn, sentBack := host.Open(p.Create("c1", git)), host.Open(p.Create("c2", git))
		withdraw(t, p, withdrawn)
		host.Poll()
		expect.State(t, host.Set(withdrawn, forge.Open), cluster.Withdrawn)
		expect.Equal(t, "the withdrawn one", host.State(withdrawn), forge.Closed)

		p.SetGroups(admin)
		host.Poll()
		p.Approve(p.Stored(sentBack), admin2)
		p.Deliver()
		again := host.Set(sentBack, forge.Open)
		expect.State(t, again, cluster.AwaitingMerge)
		expect.Equal(t, "the old pull request", host.State(sentBack), forge.Closed)
		expect.Equal(t, "the new pull request", host.State(again), forge.Open)
	})
}

func TestAPullRequestThatIsReopenedAndMergedUnseenIsRecorded(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		host := p.UsePullRequests()
		overQuota, taken := host.Open(p.Create("c1", git)), host.Open(p.Create("c2", git))
		host.Set(overQuota, forge.Closed)
		host.Set(taken, forge.Closed)
		other := p.Submit(p.Create("c2", hub))
		limitClusters(p, 1)

		expect.State(t, host.Set(overQuota, forge.Merged), cluster.Delivered)
		expect.Contains(t, lastEvent(p, overQuota, cluster.ReopenPull), "merged before Slipway could close it", "Over quota")

		expect.State(t, host.Set(taken, forge.Merged), cluster.Rejected)
		expect.Contains(t, lastEvent(p, taken, cluster.MergeUnfollowed), "counts as an edit by hand", "The name is taken")
		expect.Equal(t, "the name's request", p.Cluster("c2").LastRequestID, other.ID)
		events := len(p.Detail(taken, dev).History)
		host.Poll()
		expect.Equal(t, "events after another poll", len(p.Detail(taken, dev).History), events)
	})
}
