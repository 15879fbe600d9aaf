package usecasetest

import (
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// The names in the config. The org needs one approval, and has no rules or quota. There is a second org, globex.
const (
	Org, Namespace       = "acme", "org-acme"
	HubName              = "main"
	HubTarget, GitTarget = "hub", "git"
)

// The people, by the names that As takes.
const (
	Dev, Dev2, Viewer     = "dev", "dev2", "viewer"
	Admin, Admin2, Admin3 = "admin", "admin2", "admin3"
	// SRE is in the group sre, which has no role, for a rule to name.
	SRE           = "sre"
	PlatformAdmin = "platform-admin"
	GlobexAdmin   = "globex-admin"
)

var people = map[string][]string{
	Dev: {"acme-devs"}, Dev2: {"acme-devs"}, Viewer: {"acme-viewers"},
	Admin: {"acme-admins"}, Admin2: {"acme-admins"}, Admin3: {"acme-admins"},
	SRE: {"sre"}, PlatformAdmin: {"platform"}, GlobexAdmin: {"globex-admins"},
}

const issuer = "https://id.invalid"

func baseConfig(drivers []string) config.Config {
	cfg := config.Config{
		URL: "https://slipway.invalid", OIDC: config.OIDC{Issuer: issuer, ClientID: "slipway"},
		PlatformAdmins: []string{"platform"}, Templates: []string{"templates"},
		Hubs: []config.Hub{{Name: HubName, Drivers: drivers}},
		Targets: []config.Target{
			{Name: HubTarget, Hub: HubName},
			{Name: GitTarget, Hub: HubName, Git: &config.Git{URL: repositoryFolder}},
		},
	}
	for _, name := range []string{Org, "globex"} {
		org := config.Org{
			Name: name, Targets: []string{HubTarget, GitTarget}, Templates: []string{"*"},
			Groups: config.Groups{Viewer: []string{name + "-viewers"}, Member: []string{name + "-devs"}, Admin: []string{name + "-admins"}},
		}
		for _, driver := range drivers {
			org.Credentials = append(org.Credentials, config.Credential{Name: "demo", Driver: driver})
		}
		cfg.Orgs = append(cfg.Orgs, org)
	}
	return cfg
}

func (p *Portal) loadConfig() (*config.Config, error) {
	text, err := yaml.Marshal(p.file)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(p.path("slipway.yaml"), text, 0o600); err != nil {
		return nil, err
	}
	return config.Load(p.path("slipway.yaml"), allDrivers)
}

// Configure changes the config file, and reloads it. The org is acme.
func (p *Portal) Configure(change func(*config.Config, *config.Org)) {
	p.t.Helper()
	p.must(p.TryConfigure(change))
}

// TryConfigure is Configure for a change that may be refused.
func (p *Portal) TryConfigure(change func(*config.Config, *config.Org)) error {
	change(&p.file, &p.file.Orgs[0])
	return p.Reload()
}

// SetRules gives acme its approval rules.
func (p *Portal) SetRules(rules ...config.ApprovalRule) {
	p.t.Helper()
	p.Configure(func(_ *config.Config, org *config.Org) { org.Rules = rules })
}

// WriteTemplate writes files into a template's folder. Slipway reads them at the next reload.
func (p *Portal) WriteTemplate(name string, files map[string]string) {
	p.t.Helper()
	p.hasTemplates = true
	p.must(os.MkdirAll(p.path("templates", name), 0o700))
	for file, content := range files {
		p.must(os.WriteFile(filepath.Join(p.path("templates", name), file), []byte(content), 0o600))
	}
}

// SetGroups records a person's groups, as a sign-in does.
func (p *Portal) SetGroups(name string, groups ...string) {
	p.t.Helper()
	user := cluster.User{Person: cluster.Person{ID: issuer + "#" + name, Name: name}, Groups: slices.Clone(groups)}
	p.must(p.Store.Write(p.ctx, func(tx *store.Tx) error { return tx.SaveUser(p.ctx, user) }))
}

// As returns a person with the rights that they have now.
func (p *Portal) As(name string) identity.Caller {
	p.t.Helper()
	user, err := p.Store.User(p.ctx, issuer+"#"+name)
	p.must(err)
	return identity.Caller{Actor: policy.ActorFor(p.Requests.Config, user)}
}
