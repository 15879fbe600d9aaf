package demo

import (
	"crypto/rand"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/demo/gitsync"
	"slipway.dev/slipway/internal/demo/sim"
)

const (
	acme, globex         = "acme", "globex"
	hubTarget, gitTarget = "hub", "git"
	hubName              = "demo"
)

// simulatedTime is how long a simulated provisioner takes at most.
const simulatedTime = 20 * time.Second

var orgs = []string{acme, globex}

func namespaceOf(org string) string { return "org-" + org }

// writeConfig writes the demo's slipway.yaml and loads it again, so that it passes the same checks as under `serve`.
func writeConfig(data Folder, address string, templateDirs []string, backends []sim.Backend, hasHub bool) (*config.Config, error) {
	cfg := baseConfig(data, address, hasHub)
	for _, dir := range templateDirs {
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		cfg.Templates = append(cfg.Templates, absolute)
	}
	for _, backend := range backends {
		if backend.Configure != nil {
			backend.Configure(cfg)
		}
	}
	text, err := yaml.Marshal(cfg)
	if err != nil {
		return nil, err
	}
	if err := writePrivate(data.clientSecret(), []byte(rand.Text())); err != nil {
		return nil, err
	}
	if err := writePrivate(data.Config(), append([]byte("# Written anew by `slipway demo` at every start.\n"), text...)); err != nil {
		return nil, err
	}
	return app.LoadConfig(data.Config())
}

func baseConfig(data Folder, address string, hasHub bool) *config.Config {
	url := "http://" + address
	drivers := slices.Sorted(maps.Keys(app.Drivers()))
	secret := config.SecretSource{File: data.clientSecret()}
	cfg := &config.Config{
		Listen: address, URL: url,
		Database:       config.Database{Path: data.database()},
		OIDC:           config.OIDC{Issuer: url + issuerPath, Realm: realm, ClientID: "slipway", ClientSecret: secret},
		Timeline:       config.Timeline{ExpectedTime: metav1.Duration{Duration: simulatedTime}},
		PlatformAdmins: []string{platformAdmins},
		Prices:         examplePrices(),
		AddressPools:   []config.AddressPool{podPool},
	}
	repository := &config.Git{URL: data.Repository(), Branch: gitsync.Branch}
	git := config.Target{Name: gitTarget, Description: "Commit to the demo's Git repository.", Git: repository}
	if hasHub {
		cfg.Hubs = []config.Hub{{Name: hubName, Kubeconfig: data.Kubeconfig(), Drivers: drivers}}
		cfg.Targets = []config.Target{{Name: hubTarget, Description: "Apply straight to the demo's hub.", Hub: hubName}}
		git.Hub = hubName
		git.Description = "Commit to the demo's Git repository, which its hub follows."
	}
	cfg.Targets = append(cfg.Targets, git)

	for _, name := range orgs {
		org := config.Org{
			Name: name, Title: strings.ToUpper(name[:1]) + name[1:], Namespace: namespaceOf(name),
			Groups:    config.Groups{Viewer: []string{viewersOf(name)}, Member: []string{membersOf(name)}, Admin: []string{adminsOf(name)}},
			Approvals: new(1), Templates: []string{"*"}, KubeconfigRoles: []string{"admin", "member"}, Access: accessRules,
		}
		for _, target := range cfg.Targets {
			org.Targets = append(org.Targets, target.Name)
		}
		for _, driver := range drivers {
			org.Credentials = append(org.Credentials, config.Credential{Name: "demo", Driver: driver, Description: "Reaches no cloud."})
		}
		setPolicy(&org)
		cfg.Orgs = append(cfg.Orgs, org)
	}
	return cfg
}
