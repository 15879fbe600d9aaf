package request_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
)

func TestOnlyAnotherAdminApprovesAndOnlyWhatTheySaw(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r, err := p.Requests.Submit(t.Context(), p.As(admin), p.Create("c1", hub), "")
		expect.NoError(t, err)
		expect.Refused(t, expect.Err(p.TryApprove(r, admin)), cluster.Forbidden, "their own request")
		expect.Refused(t, expect.Err(p.TryApprove(r, dev)), cluster.Forbidden, "Only admins")
		expect.Refused(t, expect.Err(p.TryApprove(r, outsider)), cluster.NotFound)
		stale := r
		stale.Digest = "sha256:0"
		expect.Refused(t, expect.Err(p.TryApprove(stale, admin2)), cluster.Conflict, "stale")

		expect.State(t, p.Approve(r, admin2), cluster.Approved)
		expect.Refused(t, expect.Err(p.TryApprove(r, admin3)), cluster.Conflict, "already been approved")
	})
}

func TestOnlyMembersSubmit(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		for person, code := range map[string]cluster.ErrorCode{viewer: cluster.Forbidden, outsider: cluster.NotFound} {
			expect.Refused(t, expect.Err(p.Requests.Submit(t.Context(), p.As(person), p.Create("c1", hub), "")), code)
		}
		_, err := p.Requests.Submit(t.Context(), p.As(dev), p.Create("c1", hub), "sha256:0")
		expect.Refused(t, err, cluster.Conflict, "since you reviewed")
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c1", "elsewhere"))), cluster.Invalid, "must be one of: hub, git")
		expect.Refused(t, expect.Err(p.TrySubmit(withTemplate(p.Create("c1", hub), "none"))), cluster.NotFound)
	})
}

func TestAnEditVoidsApprovalsAndIsTheRequestersAlone(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(production)
		first := p.Approve(p.Submit(prodLabel(p.Create("c1", hub))))
		expect.Refused(t, expect.Err(p.Requests.DraftOfRequest(t.Context(), p.As(dev2), acme, first.ID)), cluster.Forbidden, "Only dev")

		draft, err := p.Requests.DraftOfRequest(t.Context(), p.As(dev), acme, first.ID)
		expect.NoError(t, err)
		draft.Spec.Name, draft.Spec.Target = "c2", git
		edited := p.Submit(draft)
		expect.Equal(t, "id", edited.ID, first.ID)
		expect.Equal(t, "approvals", len(p.Stored(edited).Approvals), 0)
		expect.Equal(t, "target", p.Cluster("c2").Target, git)
		p.Submit(p.Create("c1", hub))
	})
}

func TestRequestedChangesBlockApprovalUntilTheResubmission(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Submit(p.Create("c1", hub))
		ask := func(by, reason string) error {
			return expect.Err(p.Requests.RequestChanges(t.Context(), p.As(by), acme, r.ID, r.Digest, reason))
		}
		expect.Refused(t, ask(dev2, "Fewer."), cluster.Forbidden)
		expect.Refused(t, ask(admin, " "), cluster.Invalid, "must not be empty")
		expect.NoError(t, ask(admin, "Fewer."))
		expect.Refused(t, expect.Err(p.TryApprove(r, admin2)), cluster.Conflict, "Changes have been asked for")

		draft, err := p.Requests.DraftOfRequest(t.Context(), p.As(dev), acme, r.ID)
		expect.NoError(t, err)
		expect.State(t, p.Approve(p.Submit(withValues(draft, workers("1")))), cluster.Approved)
	})
}

func TestARejectionFreesTheNameAndCanBeResubmitted(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Submit(withValues(p.Create("c1", hub), workers("7")))
		expect.Refused(t, expect.Err(p.Requests.Reject(t.Context(), p.As(admin), acme, r.ID, "sha256:0", "")), cluster.Conflict, "stale")
		r, err := p.Requests.Reject(t.Context(), p.As(admin), acme, r.ID, "", "Too large.")
		expect.NoError(t, err)
		expect.State(t, r, cluster.Rejected, "Too large.")
		expect.Equal(t, "can resubmit", p.Detail(r, dev).Can.Resubmit, true)

		draft, err := p.Requests.DraftOfRequest(t.Context(), p.As(dev2), acme, r.ID)
		expect.NoError(t, err)
		again := p.Submit(draft)
		expect.Equal(t, "a new request", again.ID != r.ID, true)
		expect.Equal(t, "values", again.Spec.Values, workers("7"))
	})
}

func TestAClusterHasOneOpenRequest(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		open := p.Submit(prodLabel(p.Update("c1")))
		expect.Refused(t, expect.Err(p.TrySubmit(p.Delete("c1"))), cluster.Conflict, "already has an open request")
		expect.Refused(t, expect.Err(p.Requests.Withdraw(t.Context(), p.As(dev2), acme, open.ID)), cluster.Forbidden)
		expect.State(t, withdraw(t, p, open), cluster.Withdrawn)
		p.Submit(p.Delete("c1"))
	})
}

func TestANameThatTheHubHasIsTaken(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.Hub.Apply("kubectl", foreignCluster("old", ""))
		p.Tick()
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("old", target))), cluster.Conflict, "already exists on hub main")
	})
}

func TestARuleWithNoApprovalsDeliversAtOnceWithinTheUsersQuota(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.Rules, org.UserQuota.Clusters = []config.ApprovalRule{{Name: "free", When: "true", Approvals: new(0)}}, new(1)
		})
		expect.State(t, p.Finish(p.Submit(p.Create("c1", hub))), cluster.Delivered)
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c2", hub))), cluster.Conflict, "take dev from 1 to 2 clusters")
		for person, want := range map[string]int{dev: 1, dev2: 0} {
			meters, err := p.Requests.Quota(t.Context(), p.As(person), acme)
			expect.NoError(t, err)
			expect.Equal(t, "the clusters of "+person, meters[0].Used, want)
		}
	})
}

func TestARuleThatCannotBeAppliedRefuses(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(config.ApprovalRule{Name: "careless", When: `labels.env == "prod"`, Approvals: new(0)})
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c1", hub))), cluster.Invalid, "rule careless could not be applied")
	})
}

func TestCommentsAreInTheThreadAndDecisionsInTheRequestersNotifications(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		ctx, r := t.Context(), p.Submit(p.Create("c1", hub))
		expect.Refused(t, p.Requests.Comment(ctx, p.As(viewer), acme, r.ID, "Hello"), cluster.Forbidden)
		expect.Refused(t, p.Requests.Comment(ctx, p.As(outsider), acme, r.ID, "Hello"), cluster.NotFound)
		expect.Refused(t, p.Requests.Comment(ctx, p.As(admin), acme, r.ID, strings.Repeat("a", cluster.MaxReason+1)), cluster.Invalid)
		expect.NoError(t, p.Requests.Comment(ctx, p.As(admin), acme, r.ID, "What is it for?"))
		expect.Contains(t, p.Detail(r, viewer).History, "What is it for?")

		p.Approve(r)
		unread := func() int {
			count, err := p.Requests.UnreadNotifications(ctx, p.As(dev))
			expect.NoError(t, err)
			return count
		}
		notifications, err := p.Requests.Notifications(ctx, p.As(dev), "", 10)
		expect.NoError(t, err)
		expect.Contains(t, notifications, "approved")
		expect.Equal(t, "unread", unread(), 2)
		expect.NoError(t, p.Requests.MarkNotificationsRead(ctx, p.As(dev), time.Now()))
		expect.Equal(t, "unread", unread(), 0)
	})
}

func TestListsShowOnlyWhatConcernsTheCaller(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		p.Submit(p.Create("c2", hub))
		list := func(person string, query request.Query) (names []string) {
			query.Limit = 10
			page, err := p.Requests.List(t.Context(), p.As(person), query)
			expect.NoError(t, err)
			for _, r := range page.Items {
				names = append(names, r.Spec.Name)
			}
			return names
		}
		expect.Equal(t, "all", list(viewer, request.Query{}), []string{"c2", "c1"})
		expect.Equal(t, "the inbox", list(admin, request.Query{Inbox: true}), []string{"c2"})
		expect.Equal(t, "another's own", list(dev2, request.Query{Mine: true}), nil)
		expect.Equal(t, "another org's", list(outsider, request.Query{}), nil)
		expect.Refused(t, expect.Err(p.Requests.List(t.Context(), p.As(outsider), request.Query{Org: acme})), cluster.NotFound)
	})
}

func TestDeadlinesAreMetWithoutBeingAsked(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Configure(func(_ *config.Config, org *config.Org) { org.LapseAfter = cluster.Duration(time.Minute) })
		r := p.Submit(p.Create("c1", hub))
		go p.Requests.WatchDeadlines(t.Context(), slog.New(slog.NewTextHandler(t.Output(), nil)))
		p.Wait(45 * time.Second)
		expect.State(t, p.Stored(r), cluster.Pending)
		p.Wait(50 * time.Second)
		expect.State(t, p.Stored(r), cluster.Withdrawn, "It lapsed")
	})
}

func TestAPendingRequestPostponesAnExpiryOnceAndThenLapses(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(withLifetime(p.Create("c1", hub), "10m"))
		extension := p.Submit(withLifetime(p.Update("c1"), "1h"))
		for range 3 {
			p.Restart(5 * time.Minute)
			expect.State(t, p.Stored(extension), cluster.Pending)
			p.EnforceDeadlines()
		}
		expect.State(t, p.Stored(extension), cluster.Withdrawn, "the cluster's lifetime ended")
		p.Deliver()
		expect.Equal(t, "the cluster", p.Hub.Get(mainOf("c1")), nil)
	})
}

func TestANewerRequestTakesAFailedOnesPlace(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", hub))
		refuseWrites(p, "Cluster")
		failed := p.Finish(p.Approve(p.Submit(prodLabel(p.Update("c1")))))
		p.Hub.Intercept(nil)
		p.Apply(withValues(p.Update("c1"), workers("3")))
		expect.Refused(t, expect.Err(p.Requests.Retry(t.Context(), p.As(dev), acme, failed.ID)), cluster.Conflict, "A newer request")

		p.Restart(15 * 24 * time.Hour)
		p.EnforceDeadlines()
		expect.State(t, p.Stored(failed), cluster.Withdrawn)
		expect.Equal(t, "phase", p.Cluster("c1").Phase, cluster.Ready)
	})
}
