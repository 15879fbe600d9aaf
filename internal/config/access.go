package config

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
)

// AccessRule gives those with a role in an org a ClusterRole on its clusters.
type AccessRule struct {
	// Role says who gets the ClusterRole. `viewer`, `member` and `admin` each include the higher roles, and `owner` is the member who
	// owns the cluster. It is required.
	Role string `json:"role"`
	// ClusterRole names a ClusterRole that exists on the cluster, such as `view`. It is required.
	ClusterRole string `json:"clusterRole"`
	// Selector is a label selector that limits the rule to some clusters, such as `env!=prod`.
	Selector string `json:"selector,omitempty"`
	// OnRequest makes users ask for the ClusterRole, and is the longest time for which an approval gives it.
	OnRequest cluster.Duration `json:"onRequest,omitempty"`
}

// Roles are an org's roles, from the lowest to the highest.
var Roles = []string{"viewer", "member", "admin"}

// Owner stands for the member who owns a cluster.
const Owner = "owner"

func (m *problems) accessRules(list cluster.Path, rules []AccessRule) {
	for i, rule := range rules {
		key := list.Index(i)
		if rule.Role != Owner && !slices.Contains(Roles, rule.Role) {
			m.add(key.Key("role"), "must be viewer, member, admin or owner")
		}
		if m.required(key.Key("clusterRole"), rule.ClusterRole) && len(content.IsPathSegmentName(rule.ClusterRole)) > 0 {
			m.add(key.Key("clusterRole"), "must be the name of a ClusterRole, such as view")
		}
		if _, err := labels.Parse(rule.Selector); err != nil {
			m.add(key.Key("selector"), "must be a label selector, such as env!=prod: %v", err)
		}
	}
}
