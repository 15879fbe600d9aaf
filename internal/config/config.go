// Package config reads and checks the file that configures Slipway.
package config

import (
	"encoding/json"
	"net/netip"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
)

// Config is Slipway's configuration file. docs/configuration.md explains each key.
type Config struct {
	Listen         string   `json:"listen,omitempty"`
	URL            string   `json:"url"`
	Database       Database `json:"database,omitzero"`
	Timeline       Timeline `json:"timeline,omitzero"`
	OIDC           OIDC     `json:"oidc"`
	PlatformAdmins []string `json:"platformAdmins,omitempty"`
	Templates      []string `json:"templates,omitempty"`
	ReservedLabels []string `json:"reservedLabels,omitempty"`
	Hubs           []Hub    `json:"hubs,omitempty"`
	Targets        []Target `json:"targets"`
	Orgs           []Org    `json:"orgs"`

	// Include and OrgDefaults have been applied to Orgs by the time that the file is decoded.
	Include     []string        `json:"include,omitempty"`
	OrgDefaults json.RawMessage `json:"orgDefaults,omitempty"`
	// Rules hold in every org. Loading puts them before each org's own.
	Rules    []ApprovalRule   `json:"rules,omitempty"`
	Versions []VersionSupport `json:"versions,omitempty"`
	Prices   *cost.Prices     `json:"prices,omitempty"`

	AddressPools  []AddressPool          `json:"addressPools,omitempty"`
	Notifications []NotificationReceiver `json:"notifications,omitempty"`

	Metrics        Metrics        `json:"metrics,omitzero"`
	Limits         Limits         `json:"limits,omitzero"`
	TrustedProxies []netip.Prefix `json:"trustedProxies,omitempty"`

	source *tree
}

// OIDC configures sign-in through an OpenID Connect identity provider.
type OIDC struct {
	Issuer             string          `json:"issuer"`
	Realm              string          `json:"realm,omitempty"`
	ClientID           string          `json:"clientID"`
	ClientSecret       SecretSource    `json:"clientSecret,omitzero"`
	Scopes             []string        `json:"scopes,omitempty"`
	GroupsClaim        string          `json:"groupsClaim,omitempty"`
	SessionLifetime    metav1.Duration `json:"sessionLifetime,omitzero"`
	RefreshEvery       metav1.Duration `json:"refreshEvery,omitzero"`
	OutageGrace        metav1.Duration `json:"outageGrace,omitzero"`
	SealingKey         SecretSource    `json:"sealingKey,omitzero"`
	CAFile             string          `json:"caFile,omitempty"`
	TrustVerifiedEmail bool            `json:"trustVerifiedEmail,omitempty"`
}

// Hub is a management cluster. With no Kubeconfig it is the one that Slipway runs in.
type Hub struct {
	Name       string `json:"name"`
	Kubeconfig string `json:"kubeconfig,omitempty"`
	Context    string `json:"context,omitempty"`
	// Drivers are the back ends that Slipway uses there. With none, it uses all that are installed.
	Drivers []string `json:"drivers,omitempty"`
	// Values are what the hub's own installation adds to clusters. Slipway uses them to validate requests, and never writes them.
	Values []ValuesLayer `json:"values,omitempty"`
}

// Enables reports whether Slipway may use a back end on the hub.
func (h Hub) Enables(driver string) bool {
	return len(h.Drivers) == 0 || slices.Contains(h.Drivers, driver)
}

// ValuesLayer is a set of preset values, some of them locked, for the templates whose names match.
type ValuesLayer struct {
	Templates []string       `json:"templates"`
	Values    map[string]any `json:"values,omitempty"`
	Locked    []cluster.Path `json:"locked,omitempty"`
}

// Target is where approved requests are written: a hub, or a Git repository that a hub is synced from.
type Target struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Hub         string `json:"hub,omitempty"`
	Git         *Git   `json:"git,omitempty"`
}

// Git is a branch of a repository, and how to reach it.
type Git struct {
	URL        string       `json:"url"`
	Branch     string       `json:"branch,omitempty"`
	Layout     string       `json:"layout,omitempty"`
	Path       string       `json:"path,omitempty"`
	FluxSource string       `json:"fluxSource,omitempty"`
	Username   string       `json:"username,omitempty"`
	Password   SecretSource `json:"password,omitzero"`
	CAFile     string       `json:"caFile,omitempty"`
	SSHKey     SecretSource `json:"sshKey,omitzero"`
	KnownHosts string       `json:"knownHosts,omitempty"`

	Committer Committer `json:"committer,omitzero"`

	PullRequests     *PullRequests   `json:"pullRequests,omitempty"`
	CommitURL        string          `json:"commitURL,omitempty"`
	ReachesHubWithin metav1.Duration `json:"reachesHubWithin,omitzero"`
}

// Org is a team, with its roles, namespace, templates, targets and policy.
type Org struct {
	Name               string                     `json:"name"`
	Title              string                     `json:"title,omitempty"`
	Namespace          string                     `json:"namespace,omitempty"`
	Groups             Groups                     `json:"groups"`
	Approvals          *int                       `json:"approvals,omitempty"`
	Targets            []string                   `json:"targets"`
	Templates          []string                   `json:"templates"`
	TemplateNamespaces []string                   `json:"templateNamespaces,omitempty"`
	ClusterSelector    string                     `json:"clusterSelector,omitempty"`
	KubeconfigRoles    []string                   `json:"kubeconfigRoles,omitempty"`
	Access             []AccessRule               `json:"access,omitempty"`
	Pipelines          []Pipeline                 `json:"pipelines,omitempty"`
	Credentials        []Credential               `json:"credentials,omitempty"`
	Presets            []ValuesLayer              `json:"presets,omitempty"`
	Drivers            map[string]json.RawMessage `json:"drivers,omitempty"`

	Rules      []ApprovalRule   `json:"rules,omitempty"`
	LapseAfter cluster.Duration `json:"lapseAfter,omitempty"`
	Quota      Quota            `json:"quota,omitzero"`
	UserQuota  Quota            `json:"userQuota,omitzero"`
	Lifetime   Lifetime         `json:"lifetime,omitzero"`
	// Windows are the only times at which the clusters that they select are changed, and Freezes those at which they are not.
	Windows  []Period  `json:"windows,omitempty"`
	Freezes  []Period  `json:"freezes,omitempty"`
	Networks []Network `json:"networks,omitempty"`
}

// Groups lists the identity provider's groups that give each role.
type Groups struct {
	Viewer []string `json:"viewer,omitempty"`
	Member []string `json:"member,omitempty"`
	Admin  []string `json:"admin,omitempty"`
}

// Credential names something on the hub that an org's clusters may be made with.
type Credential struct {
	Name        string          `json:"name"`
	Driver      string          `json:"driver"`
	Description string          `json:"description,omitempty"`
	Allows      []string        `json:"allows,omitempty"`
	Settings    json.RawMessage `json:"settings,omitempty"`
}

// Org returns the org of that name.
func (c *Config) Org(name string) (Org, bool) {
	return find(c.Orgs, func(org Org) bool { return org.Name == name })
}

// Target returns the target of that name.
func (c *Config) Target(name string) (Target, bool) {
	return find(c.Targets, func(target Target) bool { return target.Name == name })
}

// Hub returns the hub of that name.
func (c *Config) Hub(name string) (Hub, bool) {
	return find(c.Hubs, func(hub Hub) bool { return hub.Name == name })
}

func find[T any](items []T, match func(T) bool) (item T, ok bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}

// ByRole returns the groups under the names of their roles.
func (g Groups) ByRole() map[string][]string {
	return map[string][]string{"viewer": g.Viewer, "member": g.Member, "admin": g.Admin}
}
