package config

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/policy/condition"
)

// ApprovalRule is a policy for the requests that meet its When condition: they either need a number of Approvals, or are refused.
type ApprovalRule struct {
	// Name identifies the rule. It is required.
	Name string `json:"name"`
	// Description tells users what the rule is for.
	Description string `json:"description,omitempty"`
	// When is a CEL expression that is true for the requests that the rule matches. It is required.
	When string `json:"when"`
	// Approvals is how many approvals a matching request needs. A rule has either this or `refuse`. A top-level rule cannot have 0.
	Approvals *int `json:"approvals,omitempty"`
	// Approvers lists the groups that may approve, in place of the org's admins. Platform admins always may.
	Approvers []string `json:"approvers,omitempty"`
	// Refuse is the message with which a matching request is refused.
	Refuse string `json:"refuse,omitempty"`
	// TopLevel marks a rule that applies beside the org's own, and not in place of them.
	TopLevel bool `json:"-"`
}

// Quota limits the number of clusters and of nodes, and the most that they may cost a month. A nil field means no limit.
type Quota struct {
	// Clusters is the most clusters allowed. By default there is no limit.
	Clusters *int `json:"clusters,omitempty"`
	// Nodes is the most nodes allowed, counting each pool at its maximum. By default there is no limit.
	Nodes *int `json:"nodes,omitempty"`
	// Budget is the most that the clusters may cost a month. It needs `prices`, and is in their currency. By default there is no
	// limit.
	Budget *int `json:"budget,omitempty"`
}

// BoundsMachines reports whether the quota depends on a cluster's values.
func (q Quota) BoundsMachines() bool { return q.Nodes != nil || q.Budget != nil }

// Lifetime says how long an org's new clusters live before they are deleted. A zero Default or Max means no limit.
type Lifetime struct {
	// Default is the lifetime of a new cluster that asks for none. If it is left out, `max` is used.
	Default cluster.Duration `json:"default,omitempty"`
	// Max is the longest lifetime allowed. With it, every new cluster expires. By default there is no limit.
	Max cluster.Duration `json:"max,omitempty"`
	// Warning is how long before a cluster's deletion its owner is warned. The default is `1d`.
	Warning cluster.Duration `json:"warning,omitempty"`
}

// AddressPool is an IP range from which each cluster is given a subnet of PrefixLength.
type AddressPool struct {
	// Name identifies the pool. It is required.
	Name string `json:"name"`
	// Range is the IPv4 or IPv6 range to divide, such as `10.64.0.0/10`. It is required.
	Range netip.Prefix `json:"range"`
	// PrefixLength is the prefix length of each cluster's subnet, such as 16. It is required.
	PrefixLength int `json:"prefixLength"`
}

// Network says which address pools supply a named network, such as pods, of the templates whose names match. A cluster gets a range
// from each pool.
type Network struct {
	// Name is a network that the template declares, such as `pods`. It is required.
	Name string `json:"name"`
	// Templates lists the patterns of the templates that the entry applies to. It is required.
	Templates []string `json:"templates"`
	// Pools names the address pools, and is required. A cluster gets one subnet from each.
	Pools []string `json:"pools"`
}

// Rule returns the org's rule of that name.
func (o Org) Rule(name string) (ApprovalRule, bool) {
	return find(o.Rules, func(rule ApprovalRule) bool { return rule.Name == name })
}

// PoolsFor returns the address pools that supply a named network of a template in an org.
func (c *Config) PoolsFor(org Org, template, network string) (pools []AddressPool) {
	fed, _ := find(org.Networks, func(n Network) bool { return n.Name == network && MatchesTemplate(n.Templates, template) })
	for _, name := range fed.Pools {
		pool, _ := c.addressPool(name)
		pools = append(pools, pool)
	}
	return pools
}

func (c *Config) addressPool(name string) (AddressPool, bool) {
	return find(c.AddressPools, func(pool AddressPool) bool { return pool.Name == name })
}

func (o *Org) setPolicyDefaults() {
	o.LapseAfter = cmp.Or(o.LapseAfter, 14*cluster.Day)
	o.Lifetime.Default = cmp.Or(o.Lifetime.Default, o.Lifetime.Max)
	o.Lifetime.Warning = cmp.Or(o.Lifetime.Warning, cluster.Day)
}

func (c *Config) checkAddressPools(found *problems) {
	names := map[string]bool{}
	for i, pool := range c.AddressPools {
		key := cluster.Path("addressPools").Index(i)
		found.uniqueName(key.Key("name"), pool.Name, names)
		switch shortest, longest := max(pool.Range.Bits(), 1), pool.Range.Addr().BitLen(); {
		case !pool.Range.IsValid():
			found.add(key.Key("range"), "is required")
		case pool.Range != pool.Range.Masked():
			found.add(key.Key("range"), "must start at its first address: %s", pool.Range.Masked())
		case pool.PrefixLength < shortest || pool.PrefixLength > longest:
			found.add(key.Key("prefixLength"), "must be from %d to %d", shortest, longest)
		}
	}
}

func (c *Config) checkPolicy(found *problems, key cluster.Path, org Org) {
	hasAdmins := len(org.Groups.Admin)+len(c.PlatformAdmins) > 0
	c.checkRules(found, key.Key("rules"), org.Rules, c.Rules, hasAdmins)
	for _, rule := range c.Rules {
		if rule.Approvals != nil && len(rule.Approvers) == 0 && !hasAdmins {
			found.add(key.Key("groups").Key("admin"), "needs a group, or nobody could approve under rule %s", rule.Name)
		}
	}
	found.periods(key.Key("windows"), org.Windows)
	found.periods(key.Key("freezes"), org.Freezes)
	c.checkQuota(found, key.Key("quota"), org.Quota)
	c.checkQuota(found, key.Key("userQuota"), org.UserQuota)
	if lifetime := org.Lifetime; lifetime.Max > 0 && lifetime.Default > lifetime.Max {
		found.add(key.Key("lifetime").Key("default"), "must be at most max, which is %s", lifetime.Max)
	}
	for i, network := range org.Networks {
		key := key.Key("networks").Index(i)
		found.required(key.Key("name"), network.Name)
		found.patterns(key.Key("templates"), network.Templates)
		found.nonEmpty(key.Key("pools"), len(network.Pools), "pool")
		for i, name := range network.Pools {
			if _, known := c.addressPool(name); !known {
				found.add(key.Key("pools").Index(i), "there is no pool named %q under addressPools", name)
			} else if slices.Contains(network.Pools[:i], name) {
				found.add(key.Key("pools").Index(i), "%q is used twice", name)
			}
		}
	}
}

func (c *Config) checkRules(found *problems, list cluster.Path, rules, topLevel []ApprovalRule, hasAdmins bool) {
	names := map[string]bool{}
	for _, rule := range topLevel {
		names[rule.Name] = true
	}
	for i, rule := range rules {
		key := list.Index(i)
		found.uniqueName(key.Key("name"), rule.Name, names)
		found.rule(key, rule, hasAdmins)
		c.checkGroups(found, key.Key("approvers"), rule.Approvers)
		if list == "rules" && rule.Approvals != nil && *rule.Approvals == 0 {
			found.add(key.Key("approvals"), "has no effect: a top-level rule only adds to what an org asks. Put it in orgDefaults.rules")
		}
	}
}

func (c *Config) addTopLevelRules() {
	for i := range c.Rules {
		c.Rules[i].TopLevel = true
	}
	for i := range c.Orgs {
		c.Orgs[i].Rules = slices.Concat(c.Rules, c.Orgs[i].Rules)
	}
}

func (m *problems) rule(key cluster.Path, rule ApprovalRule, hasAdmins bool) {
	if m.required(key.Key("when"), rule.When) {
		if err := condition.Check(rule.When); err != nil {
			m.add(key.Key("when"), "%v", err)
		}
	}
	m.notNegative(key.Key("approvals"), rule.Approvals)
	switch waits := rule.Approvals != nil && *rule.Approvals > 0; {
	case (rule.Approvals == nil) == (rule.Refuse == ""):
		m.add(key, "needs either approvals or refuse")
	case !waits && len(rule.Approvers) > 0:
		m.add(key.Key("approvers"), "has no effect unless approvals is 1 or more")
	case waits && len(rule.Approvers) == 0 && !hasAdmins:
		m.add(key.Key("approvers"), "needs a group, or nobody could approve a request")
	}
}

func (c *Config) checkQuota(found *problems, key cluster.Path, quota Quota) {
	found.notNegative(key.Key("clusters"), quota.Clusters)
	found.notNegative(key.Key("nodes"), quota.Nodes)
	found.notNegative(key.Key("budget"), quota.Budget)
	if quota.Budget != nil && c.Prices == nil {
		found.add(key.Key("budget"), "needs prices at the top level")
	}
}

func (c *Config) checkPrices(found *problems) {
	if c.Prices == nil {
		return
	}
	found.required("prices.currency", c.Prices.Currency)
	if c.Prices.Per != cost.PerHour && c.Prices.Per != cost.PerMonth {
		found.add("prices.per", "must be hour or month")
	}
	check := func(key cluster.Path, prices map[string]float64) {
		for _, name := range slices.Sorted(maps.Keys(prices)) {
			if prices[name] < 0 || name == "" {
				found.add(key.Key(name), "needs a name, and a price of 0 or more")
			}
		}
	}
	check("prices.machines", c.Prices.Machines)
	check("prices.controlPlanes", c.Prices.ControlPlanes)
}

func (m *problems) notNegative(key cluster.Path, number *int) {
	if number != nil && *number < 0 {
		m.add(key, "must be 0 or more")
	}
}
