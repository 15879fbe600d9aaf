package request_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
)

func changesSince(t *testing.T, p *Portal, r cluster.Request, reader, digest string) (request.Versions, string) {
	t.Helper()
	versions, err := p.Requests.Versions(t.Context(), p.As(reader), r, digest)
	expect.NoError(t, err)
	return versions, request.VersionDiff(versions.Compared, r)
}

func TestAnEditedRequestShowsItsDifferenceFromTheVersionThatWasRead(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		first := p.Submit(withValues(p.Create("c", hub), workers("2")))
		expect.NoError(t, p.Requests.Comment(t.Context(), p.As(admin), acme, first.ID, "Fine by me"))
		r := first
		for _, replicas := range []string{"5", "9"} {
			draft := withLifetime(withValues(p.Create("c", hub), workers(replicas)), replicas+"d")
			draft.RequestID = first.ID
			r = p.Submit(draft)
		}
		versions, diff := changesSince(t, p, r, admin, "")
		expect.Equal(t, "it is the version that the admin acted on", versions.ActedOn, true)
		expect.Contains(t, diff, "replicas: 2", "replicas: 9", "-# Lifetime: never", "+# Lifetime: 9d")
		_, diff = changesSince(t, p, r, admin2, "")
		expect.Contains(t, diff, "replicas: 5")
		_, diff = changesSince(t, p, r, admin2, first.Digest)
		expect.Contains(t, diff, "replicas: 2")
		expect.Refused(t, expect.Err(p.Requests.Versions(t.Context(), p.As(outsider), r, "")), cluster.NotFound)
	})
}

func TestARequestThatFollowsARejectionLeadsToIt(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		reject := func(r cluster.Request, reason string) error {
			return expect.Err(p.Requests.Reject(t.Context(), p.As(admin), acme, r.ID, "", reason))
		}
		rejected := p.Submit(withValues(p.Create("c", hub), workers("9")))
		expect.Refused(t, reject(rejected, " \u00a0\u200b\n"), cluster.Invalid, "must not be empty")
		expect.NoError(t, reject(rejected, "Too big"))

		again := p.Submit(withValues(p.Create("c", hub), workers("8")))
		versions, diff := changesSince(t, p, again, admin2, "")
		expect.Equal(t, "the rejection", versions.Resubmitted.Outcome, "Too big")
		expect.Contains(t, diff, "replicas: 9", "replicas: 8")
		versions, _ = changesSince(t, p, rejected, dev, "")
		expect.Equal(t, "what took it up", versions.ResubmissionID, again.ID)

		p.Finish(p.Approve(again))
		expect.Equal(t, "what a later update takes up", p.Submit(p.Update("c", "controlPlane.replicas=3")).Resubmits, "")
	})
}

func TestGoBackOffersOnlyRevisionsThatWouldBeAccepted(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c", hub, "version=v1.33.5"))
		p.Apply(p.Update("c", "version=v1.34.1"))
		p.Apply(p.Update("c", "controlPlane.replicas=3"))
		actions, err := p.Requests.CheckedActions(t.Context(), p.As(dev), acme, "c")
		expect.NoError(t, err)
		revert, err := actions.Action(request.RevertAction)
		expect.NoError(t, err)
		options := revert.Questions[0].Options
		expect.Equal(t, "why revision 2 is not on offer", options[0].Unavailable, "")
		expect.Contains(t, options[1].Unavailable, "would be refused", "version")
	})
}
