package policy

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Ownership decides which org each cluster on one hub belongs to.
type Ownership struct {
	// namespaces has every org's, with "" for an org that does not use the hub.
	namespaces map[string]string
	selectors  map[string]labels.Selector
	// orgs are those that use the hub.
	orgs map[string]bool
}

// OwnershipOf returns the Ownership of a hub under a config that has been validated.
func OwnershipOf(cfg *config.Config, hub string) Ownership {
	t := Ownership{namespaces: map[string]string{}, selectors: map[string]labels.Selector{}, orgs: map[string]bool{}}
	for _, org := range cfg.Orgs {
		t.namespaces[org.Namespace] = ""
		leadsToHub := func(target config.Target) bool { return target.Hub == hub && slices.Contains(org.Targets, target.Name) }
		if !slices.ContainsFunc(cfg.Targets, leadsToHub) {
			continue
		}
		t.namespaces[org.Namespace], t.orgs[org.Name] = org.Name, true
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

// OwnerByLabels is Owner for a back end that gives each cluster a namespace of its own. It also goes by Slipway's labels,
// so that such a cluster is found again after the database has been lost.
func (t Ownership) OwnerByLabels(namespace string, marks map[string]string) string {
	org, name := marks[cluster.OrgLabel], marks[cluster.ClusterLabel]
	_, inOrg := t.namespaces[namespace]
	selects := func(s labels.Selector) bool { return s.Matches(labels.Set(marks)) }
	isSelected := slices.ContainsFunc(slices.Collect(maps.Values(t.selectors)), selects)
	isNamedAfterIt := strings.HasSuffix(namespace, "-"+org+"-"+name) || strings.HasPrefix(namespace+"-", name+"-")
	if inOrg || isSelected || !t.orgs[org] || name == "" || !isNamedAfterIt {
		return t.Owner(namespace, marks)
	}
	return org
}
