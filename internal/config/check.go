package config

import (
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

func (c *Config) check(found *problems, drivers driver.Set) {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		found.add("listen", "must be HOST:PORT, such as 127.0.0.1:8080 or :8080")
	}
	if address := found.address("url", c.URL); address != nil && address.Path != "" {
		found.add("url", "must have no path: Slipway is served at the root of its host")
	}
	c.checkIdentity(found)
	c.Database.check(found)
	c.Timeline.check(found)
	for i, folder := range c.Templates {
		found.exists(cluster.Path("templates").Index(i), folder)
	}

	hubs := map[string]bool{}
	for i, hub := range c.Hubs {
		key := cluster.Path("hubs").Index(i)
		found.uniqueName(key.Key("name"), hub.Name, hubs)
		found.exists(key.Key("kubeconfig"), hub.Kubeconfig)
		if hub.Context != "" && hub.Kubeconfig == "" {
			found.add(key.Key("context"), "needs a kubeconfig: without one, the hub is the cluster that Slipway runs in")
		}
		for j, name := range hub.Drivers {
			found.driver(key.Key("drivers").Index(j), name, drivers)
		}
		found.layers(key.Key("values"), hub.Values)
	}
	targets := map[string]bool{}
	found.nonEmpty("targets", len(c.Targets), "target")
	for i, target := range c.Targets {
		key := cluster.Path("targets").Index(i)
		found.uniqueName(key.Key("name"), target.Name, targets)
		c.checkTarget(found, key, target)
	}
	c.checkAddressPools(found)
	orgs, namespaces := map[string]bool{}, map[string]bool{}
	found.nonEmpty("orgs", len(c.Orgs), "org")
	for i, org := range c.Orgs {
		key := cluster.Path("orgs").Index(i)
		if found.uniqueName(key.Key("name"), org.Name, orgs) {
			found.uniqueName(key.Key("namespace"), org.Namespace, namespaces)
		}
		c.checkOrg(found, key, org, drivers)
		c.checkPolicy(found, key, org)
	}
	c.checkNotifications(found)
	c.checkTraffic(found)
	c.checkPrices(found)
	c.checkVersions(found)
	c.checkRules(found, "rules", c.Rules, nil, true)
}

func (c *Config) checkTarget(found *problems, key cluster.Path, target Target) {
	if _, known := c.Hub(target.Hub); target.Hub != "" && !known {
		found.add(key.Key("hub"), "there is no hub named %q under hubs", target.Hub)
	}
	git := target.Git
	if git == nil {
		if target.Hub == "" {
			found.add(key, "needs hub, git or both")
		}
		return
	}
	key = key.Key("git")
	found.required(key.Key("url"), git.URL)
	found.secret(key.Key("password"), git.Password)
	found.secret(key.Key("sshKey"), git.SSHKey)
	found.exists(key.Key("caFile"), git.CAFile)
	found.exists(key.Key("knownHosts"), git.KnownHosts)
	found.committer(key.Key("committer"), git.Committer)
	found.gitHost(key, *git)
	c.checkLayout(found, key, target)
}

func (c *Config) checkOrg(found *problems, key cluster.Path, org Org, drivers driver.Set) {
	groups := len(org.Groups.Viewer) + len(org.Groups.Member) + len(org.Groups.Admin)
	found.nonEmpty(key.Key("groups"), groups, "group under viewer, member or admin")
	found.notNegative(key.Key("approvals"), org.Approvals)
	if *org.Approvals > 0 && len(org.Groups.Admin)+len(c.PlatformAdmins) == 0 {
		found.add(key.Key("groups").Key("admin"), "needs a group, or nobody could approve a request")
	}
	found.nonEmpty(key.Key("targets"), len(org.Targets), "target")
	for i, name := range org.Targets {
		if _, known := c.Target(name); !known {
			found.add(key.Key("targets").Index(i), "there is no target named %q under targets", name)
		}
	}
	found.patterns(key.Key("templates"), org.Templates)
	found.layers(key.Key("presets"), org.Presets)
	found.clusterAccess(key, org)
	found.accessRules(key.Key("access"), org.Access)
	found.pipelines(key.Key("pipelines"), org.Pipelines)
	for i, namespace := range org.TemplateNamespaces {
		found.uniqueName(key.Key("templateNamespaces").Index(i), namespace, map[string]bool{})
	}
	for name, settings := range org.Drivers {
		if info, known := found.driver(key.Key("drivers").Key(name), name, drivers); known {
			found.settings(key.Key("drivers").Key(name), settings, info.OrgSettings)
		}
	}
	for i, credential := range org.Credentials {
		key := key.Key("credentials").Index(i)
		found.required(key.Key("name"), credential.Name)
		if info, known := found.driver(key.Key("driver"), credential.Driver, drivers); known {
			found.settings(key.Key("settings"), credential.Settings, info.CredentialSettings)
		}
		same := func(c Credential) bool { return c.Name == credential.Name && c.Driver == credential.Driver }
		if slices.ContainsFunc(org.Credentials[:i], same) {
			found.add(key.Key("name"), "%q is used twice", credential.Name)
		}
	}
}

func (m *problems) driver(key cluster.Path, name string, drivers driver.Set) (info driver.Info, known bool) {
	if drivers[name] == nil {
		m.add(key, "must be one of the drivers: %s", strings.Join(slices.Sorted(maps.Keys(drivers)), ", "))
		return info, false
	}
	return drivers[name].Info(), true
}

func (m *problems) required(key cluster.Path, value string) bool {
	if value == "" {
		m.add(key, "is required")
	}
	return value != ""
}

// positive is called once defaults have replaced zeros, so it only has to catch negative numbers.
func (m *problems) positive(key cluster.Path, number int64) {
	if number < 0 {
		m.add(key, "must be positive")
	}
}

func (m *problems) nonEmpty(key cluster.Path, count int, noun string) {
	if count == 0 {
		m.add(key, "needs at least one %s", noun)
	}
}

func (m *problems) uniqueName(key cluster.Path, name string, seen map[string]bool) bool {
	switch {
	case !m.required(key, name):
	case len(validation.IsDNS1123Label(name)) > 0:
		m.add(key, "must be at most 63 lower-case letters, digits or dashes, with no dash first or last")
	case seen[name]:
		m.add(key, "%q is used twice", name)
	default:
		seen[name] = true
		return true
	}
	return false
}

// address takes plain HTTP only on loopback, since sessions and tokens travel over it.
func (m *problems) address(key cluster.Path, value string) *url.URL {
	if !m.required(key, value) {
		return nil
	}
	address, err := url.Parse(value)
	if err == nil && address.Host != "" {
		ip, _ := netip.ParseAddr(address.Hostname())
		if address.Scheme == "https" || address.Scheme == "http" && (ip.IsLoopback() || address.Hostname() == "localhost") {
			return address
		}
	}
	m.add(key, "must be an https:// URL, or an http:// one on loopback")
	return nil
}

func (m *problems) secret(key cluster.Path, secret SecretSource) {
	if _, err := secret.Read(); err != nil && !m.skipsFiles {
		m.add(key, "%v", err)
	}
}

func (m *problems) exists(key cluster.Path, file string) {
	if _, err := os.Stat(file); file != "" && err != nil && !m.skipsFiles {
		m.add(key, "%v", err)
	}
}

func (m *problems) layers(key cluster.Path, layers []ValuesLayer) {
	for i, layer := range layers {
		m.patterns(key.Index(i).Key("templates"), layer.Templates)
	}
}

func (m *problems) patterns(key cluster.Path, patterns []string) {
	m.nonEmpty(key, len(patterns), `template name or pattern, such as "*"`)
	for i, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			m.add(key.Index(i), "is not a valid pattern")
		}
	}
}

// MatchesTemplate reports whether a template's name fits one of the patterns.
func MatchesTemplate(patterns []string, template string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, template)
		return matched
	})
}

func (m *problems) clusterAccess(key cluster.Path, org Org) {
	if _, err := labels.Parse(org.ClusterSelector); err != nil {
		m.add(key.Key("clusterSelector"), "must be a label selector, such as team=acme: %v", err)
	}
	for i, role := range org.KubeconfigRoles {
		if _, known := org.Groups.ByRole()[role]; !known {
			m.add(key.Key("kubeconfigRoles").Index(i), "must be viewer, member or admin")
		}
	}
}
