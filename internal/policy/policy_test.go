package policy_test

import (
	"fmt"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/policy/condition"
)

const hour = cluster.Duration(time.Hour)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// outcome words a result, so that one column of a table can hold a value or an error.
func outcome(value any, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprintf("=%v.", value)
}

func TestAConditionSeesTheRequest(t *testing.T) {
	facts := condition.Facts{
		Spec: cluster.Spec{Name: "shop", Template: "small", Target: "git"}, Labels: map[string]string{"env": "prod"},
		Kind: cluster.Delete, Destructive: true, Clusters: 2, Nodes: 16,
		Values: map[string]any{"disk": map[string]any{"size": int64(80)}, "gpu": "yes"},
	}
	for when, want := range map[string]string{
		`kind == "delete" && destructive && !extension`:                  "=true",
		`name == "shop" && template.startsWith("sm") && target == "git"`: "=true",
		`clusters == 2 && nodes == 16`:                                   "=true",
		`values.disk.size > 79.5`:                                        "=true",
		`labels.env == "prod" && oldLabels.?env.orValue("") == ""`:       "=true",
		`lifetime <= duration("8h")`:                                     "=false",
		`lifetime == forever`:                                            "=true",
		`labels.team == "a"`:                                             "no such key: team",
		`values.gpu`:                                                     "neither true nor false",
		`nodes`:                                                          "must give true or false",
		`node > 3`:                                                       "at 1:1: undeclared reference to 'node'",
		`lifetime > duration("7d")`:                                      "invalid duration",
	} {
		if got := outcome(condition.Evaluate(when, facts)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", when, got, want)
		}
	}
}

func TestAbsurdCountsDoNotOverflowIntoAQuota(t *testing.T) {
	shape := cluster.Shape{Copies: math.MaxInt, Pools: []cluster.Pool{{Max: math.MaxInt}, {Max: 2}, {Max: -math.MaxInt}}}
	after := shape.QuotaAmount()
	if policy.MeasureQuota(config.Quota{Nodes: new(1000)}, "Acme", false, cluster.QuotaAmount{Nodes: 3}, cluster.QuotaAmount{}, after).Check() == nil {
		t.Errorf("%+v fits a quota of 1000 nodes", after)
	}
}

func TestLifetimesFollowTheLimitsOnlyWhereTheyAreNew(t *testing.T) {
	limits := config.Lifetime{Default: cluster.Day, Max: 7 * cluster.Day}
	month := cluster.Expiry{}.WithLifetime(30*cluster.Day, start)
	for _, c := range []struct {
		asked   string
		isNew   bool
		current cluster.Expiry
		want    string
	}{
		{"", true, cluster.Expiry{}, "=1d."},
		{"36H", true, cluster.Expiry{}, "=1d12h."},
		{"1d 30m", true, cluster.Expiry{}, "=1d30m."},
		{"8d", true, cluster.Expiry{}, "at most 7d"},
		{"never", true, cluster.Expiry{}, "at most 7d"},
		{"0d", true, cluster.Expiry{}, "such as 7d"},
		{"7", true, cluster.Expiry{}, "such as 7d"},
		{"99999999999d", true, cluster.Expiry{}, "such as 7d"},
		{"", false, cluster.Expiry{}, "=."},
		{"never", false, cluster.Expiry{}, "=."},
		{"", false, month, "=30d."},
		{"30d", false, month, "=30d."},
		{"31d", false, month, "at most 7d"},
		{"never", false, month, "at most 7d"},
		{"1d", false, month, "would have ended on 2 Jan 2030"},
	} {
		if got := outcome(policy.Lifetime(limits, c.asked, c.isNew, c.current, start.Add(48*time.Hour))); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestADeletionFollowsAWarningThatHadItsTime(t *testing.T) {
	at := func(hours float64) time.Time {
		if hours == 0 {
			return time.Time{}
		}
		return start.Add(time.Duration(hours * float64(time.Hour)))
	}
	for name, c := range map[string]struct {
		lifetime       cluster.Duration
		announced, now float64
		last           cluster.State
		step           policy.ExpiryStep
		deletion       float64
	}{
		"no lifetime":                  {0, 0, 999, cluster.Delivered, policy.Wait, 0},
		"too early":                    {100 * hour, 0, 75, cluster.Delivered, policy.Wait, 0},
		"time to warn":                 {100 * hour, 0, 76, cluster.Delivered, policy.Warn, 100},
		"a short life is warned late":  {2 * hour, 0, 1, cluster.Delivered, policy.Warn, 2},
		"warned":                       {100 * hour, 100, 99.9, cluster.Delivered, policy.Wait, 0},
		"due":                          {100 * hour, 100, 100, cluster.Delivered, policy.Expire, 0},
		"down before the warning":      {100 * hour, 0, 500, cluster.Delivered, policy.Warn, 524},
		"down after the warning":       {100 * hour, 100, 101, cluster.Delivered, policy.Warn, 125},
		"a delivery is under way":      {100 * hour, 100, 100, cluster.Approved, policy.Wait, 0},
		"a pending request buys time":  {100 * hour, 100, 100, cluster.Pending, policy.Warn, 124},
		"a pending request, only once": {100 * hour, 124, 124, cluster.Pending, policy.Expire, 0},
	} {
		expiry := cluster.Expiry{}.WithLifetime(c.lifetime, start)
		expiry.Announced = at(c.announced)
		if step, deletion := policy.NextExpiryStep(config.Lifetime{Warning: cluster.Day}, expiry, c.last, at(c.now)); step != c.step || !deletion.Equal(at(c.deletion)) {
			t.Errorf("%s: got step %d for %s", name, step, deletion)
		}
	}
}

func TestAPoolGivesTheWantedOrTheLowestFreeRange(t *testing.T) {
	prefixes := func(texts string) (list []netip.Prefix) {
		for text := range strings.FieldsSeq(texts) {
			list = append(list, netip.MustParsePrefix(text))
		}
		return list
	}
	pools := []config.AddressPool{
		{Name: "v4", Range: prefixes("10.0.0.0/22")[0], PrefixLength: 24},
		{Name: "v6", Range: prefixes("fd00::/16")[0], PrefixLength: 64},
	}
	for _, c := range [][3]string{
		{"", "", "[10.0.0.0/24 fd00::/64]"},
		{"10.0.0.7/32 10.0.2.0/24 fd00::/17", "", "[10.0.1.0/24 fd00:8000::/64]"},
		{"", "10.0.3.0/24 fd00:0:0:9::/64", "[10.0.3.0/24 fd00:0:0:9::/64]"},
		{"10.0.3.128/25", "10.0.3.0/24 10.0.0.0/23 10.9.0.0/24 10.0.2.9/24", "[10.0.0.0/24 fd00::/64]"},
		{"10.0.0.0/8", "", "pool v4 has no free /24"},
		{"10.0.0.0/25 10.0.1.128/25 10.0.2.0/23", "", "pool v4 has no free /24"},
	} {
		if got := outcome(policy.AllocateRanges(pools, nil, prefixes(c[0]), prefixes(c[1]))); !strings.Contains(got, c[2]) {
			t.Errorf("%q: got %s", c, got)
		}
	}
}
