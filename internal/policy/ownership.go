package policy

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Ownership decides which org each cluster on one hub belongs to.
type Ownership struct {
	// namespaces has every org's, with "" for an org that does not use the hub.
	namespaces map[string]string
	selectors  map[string]labels.Selector
}

// OwnershipOf returns the Ownership of a hub under a config that has been validated.
func OwnershipOf(cfg *config.Config, hub string) Ownership {
	t := Ownership{namespaces: map[string]string{}, selectors: map[string]labels.Selector{}}
	for _, org := range cfg.Orgs {
		t.namespaces[org.Namespace] = ""
		leadsToHub := func(target config.Target) bool { return target.Hub == hub && slices.Contains(org.Targets, target.Name) }
		if !slices.ContainsFunc(cfg.Targets, leadsToHub) {
			continue
		}
		t.namespaces[org.Namespace] = org.Name
		if selector, err := labels.Parse(org.ClusterSelector); err == nil && !selector.Empty() {
			t.selectors[org.Name] = selector
		}
	}
	return t
}

// Owner returns the org that a cluster's main object belongs to. Where there is any doubt, it returns "".
func (t Ownership) Owner(namespace string, marks map[string]string) string {
	owner, inOrg := t.namespaces[namespace]
	for org, selector := range t.selectors {
		if inOrg || !selector.Matches(labels.Set(marks)) {
			continue
		}
		if owner != "" {
			return ""
		}
		owner = org
	}
	if marked := marks[cluster.OrgLabel]; marked != "" && marked != owner {
		return ""
	}
	return owner
}
