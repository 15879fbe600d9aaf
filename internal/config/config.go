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

// Config is Slipway's configuration file. The comments on its fields, at any depth, are the text of docs/config-reference.md.
type Config struct {
	// Listen is the address to serve on. The default is `127.0.0.1:8080`. In a container, use `:8080`. A change needs a restart.
	Listen string `json:"listen,omitempty"`
	// URL is the address that users open, with no path. It is required, and must be HTTPS except on loopback. Slipway itself speaks
	// plain HTTP, so put a TLS proxy in front of it.
	URL string `json:"url"`
	// Database says where Slipway keeps its state. A change needs a restart.
	Database Database `json:"database,omitzero"`
	// Timeline sets how much of each cluster's history is kept.
	Timeline Timeline `json:"timeline,omitzero"`
	// OIDC names the identity provider that people sign in with. It is required.
	OIDC OIDC `json:"oidc"`
	// PlatformAdmins lists the groups or named users who see every org, may approve in every org, and can open the admin page. To make
	// a request in an org, they must also be members of it.
	PlatformAdmins []string `json:"platformAdmins,omitempty"`
	// Templates lists template folders, or folders that hold template folders.
	Templates []string `json:"templates,omitempty"`
	// ReservedLabels lists the labels that users cannot set. Each is a key, or a prefix that ends in `/` or `*`. The prefix
	// `slipway.dev/` is always reserved.
	ReservedLabels []string `json:"reservedLabels,omitempty"`
	// Hubs lists the management clusters.
	Hubs []Hub `json:"hubs,omitempty"`
	// Targets lists the places that approved requests are written to. At least one is required.
	Targets []Target `json:"targets"`
	// Orgs lists the teams. At least one is required, here or in an included file.
	Orgs []Org `json:"orgs"`

	// Include lists patterns of files, such as `teams/*.yaml`, whose orgs are added to `orgs` when the config loads.
	Include []string `json:"include,omitempty"`
	// OrgDefaults fills in the keys that an org leaves out, when the config loads. It takes any key of an org except `name`, and
	// `{org}` in it stands for the org's name.
	OrgDefaults json.RawMessage `json:"orgDefaults,omitempty"`
	// Rules lists approval rules for every org. Each one that matches a request applies in addition to the org's own rules.
	Rules []ApprovalRule `json:"rules,omitempty"`
	// Versions lists the versions that are deprecated or expired. The first entry that matches a cluster counts.
	Versions []VersionSupport `json:"versions,omitempty"`
	// Prices is the price list for cost estimates and budgets. Without it, no costs are shown.
	Prices *cost.Prices `json:"prices,omitempty"`

	// AddressPools lists the IP ranges from which clusters are given subnets. Orgs may share a pool.
	AddressPools []AddressPool `json:"addressPools,omitempty"`
	// Notifications lists the receivers that notifications are sent to.
	Notifications []NotificationReceiver `json:"notifications,omitempty"`

	// Metrics turns on Prometheus metrics. A change needs a restart.
	Metrics Metrics `json:"metrics,omitzero"`
	// Limits caps sign-ins and open event streams.
	Limits Limits `json:"limits,omitzero"`
	// TrustedProxies lists the address ranges of your proxies, such as `10.0.0.0/8`. Slipway reads `X-Forwarded-For` only from these.
	TrustedProxies []netip.Prefix `json:"trustedProxies,omitempty"`

	source *tree
}

// OIDC configures sign-in through an OpenID Connect identity provider.
type OIDC struct {
	// Issuer is the provider's issuer URL. It is required.
	Issuer string `json:"issuer"`
	// Realm identifies a user, together with their subject. The default is the issuer. If the provider moves, set this to its old
	// issuer. Otherwise everyone becomes a new user, and their sessions and tokens stop working.
	Realm string `json:"realm,omitempty"`
	// ClientID is the ID of the client that you registered with the provider. It is required.
	ClientID string `json:"clientID"`
	// ClientSecret is that client's secret. Leave it out for a public client.
	ClientSecret SecretSource `json:"clientSecret,omitzero"`
	// Scopes lists the scopes to ask for. The default is `openid`, `profile` and `email`, with `groups` and `offline_access` if the
	// provider lists them. If the provider answers the default with `invalid_scope`, the sign-in starts again without those last two,
	// dropping one at a time.
	Scopes []string `json:"scopes,omitempty"`
	// GroupsClaim names the claim that holds a user's groups. The default is `groups`. It may be nested, as in `realm_access.roles`.
	// If the ID token lacks it, Slipway asks the UserInfo endpoint.
	GroupsClaim string `json:"groupsClaim,omitempty"`
	// SessionLifetime is how long a sign-in lasts. The default is `8h`.
	SessionLifetime metav1.Duration `json:"sessionLifetime,omitzero"`
	// RefreshEvery is how often Slipway asks the provider for each user's groups. The default is `5m`, and the minimum is `1s`.
	RefreshEvery metav1.Duration `json:"refreshEvery,omitzero"`
	// OutageGrace is how much longer access lasts while the provider does not answer. The default is `1h`, and the minimum is `1m`.
	OutageGrace metav1.Duration `json:"outageGrace,omitzero"`
	// SealingKey encrypts the stored refresh tokens. It must be 32 or more random characters. The default is the client secret.
	SealingKey SecretSource `json:"sealingKey,omitzero"`
	// CAFile is a file of certificates to trust for the provider, in place of the system's.
	CAFile string `json:"caFile,omitempty"`
	// TrustVerifiedEmail lets a list of groups name a user as `email:ADDRESS`. The default is `false`.
	TrustVerifiedEmail bool `json:"trustVerifiedEmail,omitempty"`
}

// Hub is a management cluster. With no Kubeconfig it is the one that Slipway runs in.
type Hub struct {
	// Name identifies the hub, and is required. Clusters are stored with it, so do not change it.
	Name string `json:"name"`
	// Kubeconfig is the path of the hub's kubeconfig. Without it, the hub is the cluster that Slipway runs in.
	Kubeconfig string `json:"kubeconfig,omitempty"`
	// Context picks a context of that kubeconfig. The default is its current context.
	Context string `json:"context,omitempty"`
	// Drivers lists the back ends to use on the hub: any of `capi`, `giantswarm`, `hive`, `k0rdent` and `rosa`. The default is all
	// that are installed there. The templates of any other back end are not offered, and its clusters keep their last state and cannot
	// be changed.
	Drivers []string `json:"drivers,omitempty"`
	// Values lists the values that the hub's own installation adds to clusters. Slipway validates them together with the user's
	// values, and never writes them.
	Values []ValuesLayer `json:"values,omitempty"`
}

// Enables reports whether Slipway may use a back end on the hub.
func (h Hub) Enables(driver string) bool {
	return len(h.Drivers) == 0 || slices.Contains(h.Drivers, driver)
}

// ValuesLayer is a set of preset values, some of them locked, for the templates whose names match.
type ValuesLayer struct {
	// Templates lists the patterns of the templates that the entry applies to. It is required.
	Templates []string `json:"templates"`
	// Values holds the values, in the structure of the template's own. Quote text that looks like a number or a boolean, because an
	// unquoted `1.40`, `0123` or `no` is refused.
	Values map[string]any `json:"values,omitempty"`
	// Locked lists the paths that users cannot change, such as `controlPlane.replicas`.
	Locked []cluster.Path `json:"locked,omitempty"`
}

// Target is where approved requests are written: a hub, or a Git repository that a hub is synced from.
type Target struct {
	// Name identifies the target, and is required. Clusters are stored with it, so do not change it.
	Name string `json:"name"`
	// Description is shown in the form.
	Description string `json:"description,omitempty"`
	// Hub names the hub to write to. With `git`, it names the hub that the repository is applied to. A Git target with no hub has no
	// status for its clusters.
	Hub string `json:"hub,omitempty"`
	// Git makes Slipway write to a Git repository instead of the hub.
	Git *Git `json:"git,omitempty"`
}

// Git is a branch of a repository, and how to reach it.
type Git struct {
	// URL is the repository's HTTPS or SSH URL, or the path of a local bare repository. It is required.
	URL string `json:"url"`
	// Branch is the branch that the hub follows. The default is `main`.
	Branch string `json:"branch,omitempty"`
	// Layout says how the repository is arranged: `plain`, `giantswarm` or `patterns`. The default is `plain`.
	Layout string `json:"layout,omitempty"`
	// Path is where an org's clusters go in the repository. The default is `clusters/{org}` in the `plain` layout and
	// `values-hub.yaml` in `patterns`, and `giantswarm` requires it. If several orgs use the target, it must contain `{org}`, except
	// in `patterns`.
	Path string `json:"path,omitempty"`
	// FluxSource names the repository's GitRepository in the hub's namespace `default`. The `giantswarm` layout requires it, and the
	// others refuse it.
	FluxSource string `json:"fluxSource,omitempty"`
	// Username is the user name for HTTPS.
	Username string `json:"username,omitempty"`
	// Password is the password or token for HTTPS.
	Password SecretSource `json:"password,omitzero"`
	// CAFile is a file of certificates to trust for the Git host.
	CAFile string `json:"caFile,omitempty"`
	// SSHKey is a private key with no passphrase. An SSH URL requires it.
	SSHKey SecretSource `json:"sshKey,omitzero"`
	// KnownHosts is a `known_hosts` file with the Git host's key. An SSH URL requires it.
	KnownHosts string `json:"knownHosts,omitempty"`

	// Committer says who Slipway's commits are from.
	Committer Committer `json:"committer,omitzero"`

	// PullRequests makes Slipway open a pull request for each request instead of pushing to the branch. Write `{}` for the defaults.
	PullRequests *PullRequests `json:"pullRequests,omitempty"`
	// CommitURL is the address of a commit's page, such as `https://git.example.com/platform/fleet/commit/{commit}`. If the kind of
	// host is known, the default is derived from `url`.
	CommitURL string `json:"commitURL,omitempty"`
	// ReachesHubWithin is how long a commit may take to show on the hub before Slipway reports it as stuck. The default is `15m`.
	ReachesHubWithin metav1.Duration `json:"reachesHubWithin,omitzero"`
}

// Org is a team, with its roles, namespace, templates, targets and policy.
type Org struct {
	// Name identifies the org. It is required, and must be a DNS label.
	Name string `json:"name"`
	// Title is the name that pages show. The default is `name`.
	Title string `json:"title,omitempty"`
	// Namespace is the org's namespace on the hub. The default is `org-NAME`. It must exist, and no other org may have it.
	Namespace string `json:"namespace,omitempty"`
	// Groups says who has which role in the org. At least one group is required.
	Groups Groups `json:"groups"`
	// Approvals is how many admins must approve a request that matches none of the org's rules. The default is 1. With 0, such a
	// request is delivered at once.
	Approvals *int `json:"approvals,omitempty"`
	// Targets names the targets that the org may use. It is required, and the first is the default for new clusters.
	Targets []string `json:"targets"`
	// Templates lists the patterns of the templates that the org may order. It is required. A template that is found on a hub is named
	// `HUB.NAMESPACE.NAME`.
	Templates []string `json:"templates"`
	// TemplateNamespaces lists the namespaces, besides its own, whose ClusterClasses the org may use.
	TemplateNamespaces []string `json:"templateNamespaces,omitempty"`
	// ClusterSelector is a label selector, such as `team=acme`. Clusters that match it and are in no org's namespace are discovered
	// for this org.
	ClusterSelector string `json:"clusterSelector,omitempty"`
	// KubeconfigRoles lists the roles that may download a cluster's admin kubeconfig: any of `viewer`, `member` and `admin`. List each
	// one, because a role does not include the higher ones here. By default nobody may.
	KubeconfigRoles []string `json:"kubeconfigRoles,omitempty"`
	// Access says who gets which ClusterRole on the org's clusters. By default nobody gets one.
	Access []AccessRule `json:"access,omitempty"`
	// Pipelines lists the CI jobs that may act in the org.
	Pipelines []Pipeline `json:"pipelines,omitempty"`
	// Credentials lists the credentials on the hub that the org's clusters may use.
	Credentials []Credential `json:"credentials,omitempty"`
	// Presets lists values that are written into each of the org's requests, and the paths that its users cannot change.
	Presets []ValuesLayer `json:"presets,omitempty"`
	// Drivers holds the org's settings for each driver, by the driver's name. Each back end's page describes them.
	Drivers map[string]json.RawMessage `json:"drivers,omitempty"`

	// Rules lists the org's approval rules. The first one that matches a request decides.
	Rules []ApprovalRule `json:"rules,omitempty"`
	// LapseAfter is how long a pending or failed request may go without an edit or a decision before it is withdrawn. The default is
	// `14d`.
	LapseAfter cluster.Duration `json:"lapseAfter,omitempty"`
	// Quota limits what the whole org may use.
	Quota Quota `json:"quota,omitzero"`
	// UserQuota limits what each of the org's users may use.
	UserQuota Quota `json:"userQuota,omitzero"`
	// Lifetime sets how long the org's clusters live.
	Lifetime Lifetime `json:"lifetime,omitzero"`
	// Windows lists maintenance windows. The clusters that they select are changed only during them.
	Windows []Period `json:"windows,omitempty"`
	// Freezes lists the periods in which the clusters that they select are not changed. A freeze wins over a window.
	Freezes []Period `json:"freezes,omitempty"`
	// Networks says which address pools supply the networks of the org's clusters. The first entry that matches applies.
	Networks []Network `json:"networks,omitempty"`
}

// Groups lists the identity provider's groups that give each role.
type Groups struct {
	// Viewer lists the groups that can see the org. In any list of groups, a leading `/` is ignored.
	Viewer []string `json:"viewer,omitempty"`
	// Member lists the groups that can also make requests.
	Member []string `json:"member,omitempty"`
	// Admin lists the groups that can also approve other people's requests.
	Admin []string `json:"admin,omitempty"`
}

// Credential names something on the hub that an org's clusters may be made with.
type Credential struct {
	// Name is the name that users pick. It is required. A credential refers to something on the hub, and holds no secret.
	Name string `json:"name"`
	// Driver names the back end that the credential is for. It is required.
	Driver string `json:"driver"`
	// Description tells users what the credential is for.
	Description string `json:"description,omitempty"`
	// Allows lists the values, besides the credential's name, that a template's `credentials` paths may hold.
	Allows []string `json:"allows,omitempty"`
	// Settings holds the driver's settings for the credential. Each back end's page describes them.
	Settings json.RawMessage `json:"settings,omitempty"`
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
