package demo

import (
	"net/netip"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

var podPool = config.AddressPool{Name: "pods", Range: netip.MustParsePrefix("10.208.0.0/12"), PrefixLength: 18}

var accessRules = []config.AccessRule{
	{Role: "viewer", ClusterRole: "view"},
	{Role: config.Owner, ClusterRole: "cluster-admin"},
	{Role: "admin", ClusterRole: "cluster-admin"},
	{Role: "member", ClusterRole: "cluster-admin", OnRequest: cluster.Duration(4 * time.Hour)},
}

// setPolicy makes acme an org that reviews everything, and globex one that relies on limits.
func setPolicy(org *config.Org) {
	switch org.Name {
	case acme:
		org.Rules = []config.ApprovalRule{{
			Name: "production", Description: "Whatever touches a cluster labelled env: prod takes two admins.",
			When: `[labels, oldLabels].exists(l, l.?env.orValue("") == "prod")`, Approvals: new(2),
		}}
	case globex:
		org.Rules = []config.ApprovalRule{{
			Name: "self-service", Description: "New clusters need only fit the quota.",
			When: `kind == "create"`, Approvals: new(0),
		}}
		org.Quota.Clusters = new(3)
		org.Networks = []config.Network{{Name: "pods", Templates: []string{"capi-starter"}, Pools: []string{podPool.Name}}}
	}
}
