package request_test

import (
	"net/netip"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
)

// addPools defines an IPv4 and an IPv6 pool, and gives the named ones to the pods of the org at that index.
func addPools(p *Portal, org int, pools ...string) {
	p.Configure(func(cfg *config.Config, _ *config.Org) {
		cfg.AddressPools = []config.AddressPool{
			{Name: "v4", Range: netip.MustParsePrefix("10.64.0.0/14"), PrefixLength: 18},
			{Name: "v6", Range: netip.MustParsePrefix("fd00:64::/48"), PrefixLength: 56},
		}
		cfg.Orgs[org].Networks = []config.Network{{Name: "pods", Templates: []string{"capi-*"}, Pools: pools}}
	})
}

func withPods(draft request.Draft, cidr string) request.Draft {
	return withValues(draft, "clusterNetwork:\n  pods:\n    cidrBlocks: ["+cidr+"]\n")
}

// rangesOf returns the address ranges in a request's manifests, with spaces between them.
func rangesOf(r cluster.Request) string {
	var ranges []string
	for word := range strings.FieldsSeq(r.Plan.Manifests()) {
		if prefix, err := netip.ParsePrefix(strings.Trim(word, `"'`)); err == nil {
			ranges = append(ranges, prefix.String())
		}
	}
	return strings.Join(ranges, " ")
}

func TestARangeStaysWithItsClusterUntilThatEnds(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		addPools(p, 0, "v4", "v6")
		const lowest, second = "10.64.0.0/18 fd00:64::/56", "10.64.64.0/18 fd00:64:0:100::/56"
		first := p.Submit(p.Create("first", hub))
		kept := p.Submit(withValues(p.Create("kept", hub), "# mine\n"))
		expect.Equal(t, "first", rangesOf(first), lowest)
		expect.Equal(t, "values", kept.Spec.Values, "# mine\n")

		expect.NoError(t, expect.Err(p.Requests.Reject(t.Context(), p.As(admin), acme, first.ID, "", "")))
		edit, err := p.Requests.DraftOfRequest(t.Context(), p.As(dev), acme, kept.ID)
		expect.NoError(t, err)
		expect.Equal(t, "after an edit", rangesOf(p.Apply(withValues(edit, "clusterNetwork: {serviceDomain: shop.local}"))), second)
		expect.Equal(t, "after an update", rangesOf(p.Apply(p.Update("kept", "controlPlane.replicas=3"))), second)

		next := p.Submit(withPods(p.Create("next", hub), ""))
		expect.Equal(t, "after a rejection", rangesOf(next), lowest)
		withdraw(t, p, next)
		expect.Equal(t, "after a withdrawal", rangesOf(p.Submit(withValues(p.Create("next", hub), "clusterNetwork:\n"))), lowest)
		p.Apply(p.Delete("kept"))
		expect.Equal(t, "after a deletion", rangesOf(p.Submit(p.Create("last", hub))), second)
	})
}

func TestTypedRangesAreCheckedAgainstTheFleet(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		addPools(p, 1, "v4")
		inGlobex := func(draft request.Draft) (cluster.Request, error) {
			draft.Spec.Org = "globex"
			return p.Requests.Submit(t.Context(), p.As(usecasetest.GlobexAdmin), draft, "")
		}
		p.Apply(withPods(p.Create("acme-a", hub), "10.64.0.0/17"))
		p.Apply(withPods(p.Create("acme-b", hub), "10.64.0.0/17"))
		pooled, err := inGlobex(p.Create("globex-a", git))
		expect.NoError(t, err)
		expect.Equal(t, "beside typed ranges", rangesOf(pooled), "10.64.128.0/18")

		_, err = inGlobex(withPods(p.Create("clash", git), "10.64.130.0/24"))
		expect.Refused(t, err, cluster.Invalid, "clusterNetwork.pods.cidrBlocks[0]", "which cluster globex-a has")
		for _, err := range []error{
			expect.Err(inGlobex(withPods(p.Create("clash", git), "10.64.1.0/24"))),
			expect.Err(p.TrySubmit(withPods(p.Create("clash", hub), "10.0.0.0/8"))),
		} {
			expect.Refused(t, err, cluster.Invalid, "elsewhere in the fleet")
			if text := expect.Explain(err); strings.Contains(text, "acme-") || strings.Contains(text, "globex-") {
				t.Errorf("another org is named in: %s", text)
			}
		}

		p.Apply(p.Create("acme-c", hub))
		addPools(p, 0, "v4")
		for name, want := range map[string]string{"acme-a": "10.64.0.0/17", "acme-c": ""} {
			expect.Equal(t, name+", once its org has a pool", rangesOf(p.Submit(withLabel(p.Update(name), "team", "a"))), want)
		}
	})
}

func TestAReviewedRangeThatWasTakenIsReviewedAgain(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		addPools(p, 0, "v4")
		reviewed := p.Review(p.Create("slow", hub))
		quick := p.Submit(p.Create("quick", hub))
		_, err := p.Requests.Submit(t.Context(), p.As(dev), reviewed.Draft, reviewed.Plan.Digest())
		expect.Refused(t, err, cluster.Conflict)

		reviewed = p.Review(p.Create("slow", hub))
		withdraw(t, p, quick)
		r, err := p.Requests.Submit(t.Context(), p.As(dev), reviewed.Draft, reviewed.Plan.Digest())
		expect.NoError(t, err)
		expect.Equal(t, "with a lower range free again", rangesOf(r), "10.64.64.0/18")
	})
}
