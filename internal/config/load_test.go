package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
)

const valid = `url: https://slipway.example.com/
oidc:
  issuer: https://id.example.com
  clientID: slipway
  clientSecret: {file: client-secret}
hubs:
  - name: hub
targets:
  - {name: hub, hub: hub}
  - {name: git, git: {url: gitops.git}}
orgs:
  - name: acme
    groups: {member: [dev], admin: [ops]}
    targets: [hub, git]
    templates: ["*"]
  - name: globex
    groups: {member: [globex]}
    approvals: 0
    targets: [git]
    templates: [capi-*]
`

func load(t *testing.T, text string) (*config.Config, string, error) {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string]string{"slipway.yaml": text, "client-secret": "hunter2\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loaded, err := config.Load(filepath.Join(folder, "slipway.yaml"), driver.NewSet(capi.Driver{}))
	return loaded, folder, err
}

func TestDefaultsAreFilledInAndPathsFollowTheFile(t *testing.T) {
	for name, text := range map[string]string{"clean": valid, "from Windows": "\ufeff" + strings.ReplaceAll(valid, "\n", "\r\n")} {
		t.Run(name, func(t *testing.T) {
			got, folder, err := load(t, text)
			if err != nil {
				t.Fatal(err)
			}
			secret, _ := got.OIDC.ClientSecret.Read()
			for _, pair := range [][2]any{
				{got.URL, "https://slipway.example.com"},
				{got.Database.Path, filepath.Join(folder, "slipway.db")},
				{got.Targets[1].Git.URL, filepath.Join(folder, "gitops.git")},
				{got.Targets[1].Git.Path, "clusters/{org}"},
				{got.OIDC.SessionLifetime.Duration, 8 * time.Hour},
				{got.Orgs[0].Namespace, "org-acme"},
				{*got.Orgs[0].Approvals, 1},
				{*got.Orgs[1].Approvals, 0},
				{secret, "hunter2"},
			} {
				if pair[0] != pair[1] {
					t.Errorf("got %v, want %v", pair[0], pair[1])
				}
			}
		})
	}
}

func TestEachMistakeNamesItsKey(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"clientID", "clientId", "oidc.clientId: unknown key; the keys here are caFile, clientID,"},
		{"approvals: 0", "approvals: none", "orgs[1].approvals: must be a whole number"},
		{"approvals: 0", "approvals: 2", "orgs[1].groups.admin: needs a group"},
		{"approvals: 0", "namespace: org-acme", `orgs[1].namespace: "org-acme" is used twice`},
		{"approvals: 0", "drivers: {capi: {rebase: true}}", "orgs[1].drivers.capi.rebase: unknown key; the keys here are rebaseAcrossNamespaces"},
		{"approvals: 0", "credentials: [{name: x, driver: capi, settings: {a: b}}]", "orgs[1].credentials[0].settings: this driver takes no settings"},
		{"approvals: 0", "credentials: [{name: x, driver: cappy}]", "orgs[1].credentials[0].driver: must be one of the drivers: capi"},
		{"approvals: 0", "presets: [{templates: [x], locked: [a..b]}]", "orgs[1].presets[0].locked[0]: must be a path"},
		{"approvals: 0", "approvals: 0\n    presets: [{templates: [x], values: {version: 1.40}}]", "orgs[1].presets[0].values.version: 1.40 is ambiguous"},
		{"approvals: 0", "approvals: 0\n    drivers: {capi: {accounts: [012345678901]}}", "orgs[1].drivers.capi.accounts[0]: 012345678901 is ambiguous"},
		{"- name: hub", "- {name: hub, values: [{templates: [x], values: {country: no}}]}", "hubs[0].values[0].values.country: no is ambiguous"},
		{"approvals: 0", "rules: [{name: a, when: node > 3, approvals: 0}]", "orgs[1].rules[0].when: at 1:1: undeclared reference to 'node'"},
		{"approvals: 0", "rules: [{name: a, when: destructive}]", "orgs[1].rules[0]: needs either approvals or refuse"},
		{"approvals: 0", "rules: [{name: a, when: destructive, approvals: 0, approvers: [x]}]", "orgs[1].rules[0].approvers: has no effect"},
		{"approvals: 0", "quota: {nodes: -1}", "orgs[1].quota.nodes: must be 0 or more"},
		{"approvals: 0", "lifetime: {default: 7}", "orgs[1].lifetime.default: must be a number of days"},
		{"approvals: 0", "lifetime: {default: 8d, max: 7d}", "orgs[1].lifetime.default: must be at most max"},
		{"approvals: 0", "networks: [{name: pods, templates: [x], pools: [v4]}]", `orgs[1].networks[0].pools[0]: there is no pool named "v4"`},
		{"approvals: 0", "quota: {budget: 5}", "slipway.yaml:18: orgs[1].quota.budget: needs prices"},
		{"orgs:", "prices: {currency: EUR, machines: {a: 1}}\norgs:", "slipway.yaml:11: prices.per: must be hour or month"},
		{"orgs:", "prices: {currency: EUR, per: hour, machines: {a: $1}}\norgs:", "prices.machines.a: must be a plain number"},
		{"orgs:", "prices: {currency: EUR, per: hour, machines: {a: }}\norgs:", "prices.machines.a: must be a plain number"},
		{"orgs:", "rules: [{name: a, when: destructive, approvals: 0}]\norgs:", "rules[0].approvals: has no effect"},
		{"orgs:", "include: [teams/*.yaml]\norgs:", `slipway.yaml:11: include[0]: "teams/*.yaml" matches no file`},
		{"orgs:", "orgDefaults: {quota: {nodez: 1}}\norgs:", "slipway.yaml:11: orgDefaults.quota.nodez: unknown key"},
		{"orgs:", "addressPools: [{name: a, range: 10.0.0.0}]\norgs:", "addressPools[0].range: must be an address range"},
		{"orgs:", "addressPools: [{name: a, range: 10.1.0.0/8}]\norgs:", "addressPools[0].range: must start at its first address: 10.0.0.0/8"},
		{"orgs:", "addressPools: [{name: a, range: 10.0.0.0/16, prefixLength: 8}]\norgs:", "addressPools[0].prefixLength: must be from 16 to 32"},
		{"orgs:", "---\norgs:", "slipway.yaml:12: a second document"},
		{"- name: hub", "- {name: hub, context: prod}", "hubs[0].context: needs a kubeconfig"},
		{"{file: client-secret}", "hunter2", "oidc.clientSecret: must be {file: PATH} or {env: NAME}"},
		{"{file: client-secret}", "{env: SLIPWAY_TEST_UNSET}", "oidc.clientSecret: environment variable SLIPWAY_TEST_UNSET is empty"},
		{"clientID: slipway", "sessionLifetime: 1d", "oidc.sessionLifetime: must be a duration"},
		{"clientID: slipway", "clientID: 123", "oidc.clientID: must be text"},
		{"clientID: slipway", "refreshEvery: 5ms", "oidc.refreshEvery: must be at least 1s"},
		{"clientID: slipway", "sealingKey: {file: client-secret}", "oidc.sealingKey: must be at least 32"},
		{"clientID: slipway", "trustVerifiedEmail: sure", "oidc.trustVerifiedEmail: must be true or false"},
		{"[ops]", `["email:ops@example.com"]`, "orgs[0].groups.admin[0]: names a user by email, which needs oidc.trustVerifiedEmail"},
		{"[ops]", `["subject: 42"]`, "orgs[0].groups.admin[0]: needs a user right after subject:"},
		{"targets: [git]", "targets: git", "orgs[1].targets: must be a list"},
		{"targets: [git]", "targets: [gti]", `orgs[1].targets[0]: there is no target named "gti"`},
		{"hub: hub}", "hub: prod}", `targets[0].hub: there is no hub named "prod"`},
		{"url: gitops.git", "url: gitops.git, path: all", "targets[1].git.path: must contain {org}"},
		{"url: gitops.git", "url: gitops.git, layout: flat", "targets[1].git.layout: must be one of: giantswarm, patterns, plain"},
		{"url: gitops.git", "url: gitops.git, fluxSource: fleet", "targets[1].git.fluxSource: is only for the giantswarm layout"},
		{"url: gitops.git", "url: gitops.git, layout: giantswarm, path: 'a/{org}'", "targets[1].git.fluxSource: is required"},
		{"https://slipway", "http://slipway", "url: must be an https:// URL"},
		{"name: globex", "name: Globex", "orgs[1].name: must be at most 63"},
		{"hubs:", "database: {path: a.db, url: {file: client-secret}}\nhubs:", "database: takes either path"},
		{"hubs:", "database: {url: {env: NO_SUCH_VARIABLE}}\nhubs:", "database.url: environment variable NO_SUCH_VARIABLE is empty"},
		{"hubs:", "database: {url: 'postgres://slipway:hunter2@db/slipway'}\nhubs:", "database.url: "},
		{"hubs:", "timeline: {maxEntries: -1}\nhubs:", "timeline.maxEntries: must be positive"},
		{"hubs:", "notifications: [{name: chat}]\nhubs:", "notifications[0]: needs exactly one of slack, teams, email and webhook"},
		{"hubs:", "notifications: [{name: chat, slack: {url: {file: client-secret}}}]\nhubs:", "notifications[0].slack.url: must be an https:// URL"},
		{"hubs:", "url: again\nhubs:", `key "url" already defined`},
	} {
		_, _, err := load(t, strings.Replace(valid, c.old, c.replacement, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with %q: got %v, want %q", c.replacement, err, c.want)
		}
	}
}

func TestAnEmptyFileListsAllThatIsMissing(t *testing.T) {
	_, _, err := load(t, "")
	for _, key := range []string{"url:", "oidc.issuer:", "oidc.clientID:", "targets:", "orgs:"} {
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s is not named in: %v", key, err)
		}
	}
}
