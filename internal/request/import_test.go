package request_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
)

func TestManifestsThatWouldLoseASettingNeedAgreement(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		manifests := unmarked(p, p.Create("c1", hub))
		draft := withValues(p.Create("c1", hub), strings.Replace(manifests, "spec:\n", "spec:\n  availabilityGates: [{conditionType: Audited}]\n", 1))
		_, err := p.TrySubmit(draft)
		expect.Refused(t, err, cluster.Invalid, "loses spec.availabilityGates", "--accept-left-out")

		draft.AcceptLeftOut = true
		expect.Contains(t, p.Submit(draft).Findings, "loses spec.availabilityGates")
		p.Submit(withValues(p.Create("whole", hub), unmarked(p, p.Create("whole", hub))))
	})
}
