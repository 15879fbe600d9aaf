package policy

import (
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
	if marked := marks[cluster.OrgLabel]; !inOrg && t.orgs[marked] && isOwnNamespace(namespace, marks) {
		return marked
	}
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

// isOwnNamespace reports whether a namespace is one that Slipway makes for a single ROSA or Hive cluster with these labels.
// Such a cluster is then found again after the database has been lost.
func isOwnNamespace(namespace string, marks map[string]string) bool {
	name := marks[cluster.ClusterLabel]
	isRosa := namespace == "rosa-"+marks[cluster.OrgLabel]+"-"+name
	return name != "" && (isRosa || strings.HasPrefix(namespace+"-", name+"-"))
}
