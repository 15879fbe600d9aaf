package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	nodeyaml "go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// OrgPlaceholder stands for the org's name in a Git target's path, and in orgDefaults.
const OrgPlaceholder = "{org}"

// Load reads a config file and those that it includes, fills in defaults, and reports every mistake with its file, line and key.
// Relative paths are taken from the file's folder.
func Load(file string, drivers driver.Set) (*Config, error) { return load(file, drivers, problems{}) }

// LoadAnywhere is Load for a machine that lacks the secrets, kubeconfigs and certificates that the config names.
func LoadAnywhere(file string, drivers driver.Set) (*Config, error) {
	return load(file, drivers, problems{skipsFiles: true})
}

func load(file string, drivers driver.Set, found problems) (*Config, error) {
	root, err := readAll(file)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	text, err := nodeyaml.Marshal(root.plain())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	asJSON, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	found.shape("", asJSON, reflect.TypeFor[Config]())
	if len(found.list) == 0 {
		found.spelling("", root)
	}
	if len(found.list) > 0 {
		return nil, found.in(root)
	}
	config := Config{source: root}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(asJSON, &config); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	config.setDefaults()
	config.resolvePaths(folder)
	config.check(&found, drivers)
	if len(found.list) > 0 {
		return nil, found.in(root)
	}
	config.addTopLevelRules()
	return &config, nil
}

// Locate returns the file, line and key at which a part of the config was written.
func (c *Config) Locate(key cluster.Path) string {
	if c.source == nil {
		return string(key)
	}
	return c.source.locate(key).String()
}

func (c *Config) setDefaults() {
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:8080")
	c.URL = strings.TrimSuffix(c.URL, "/")
	c.Database.setDefaults()
	c.Timeline.setDefaults()
	c.OIDC.GroupsClaim = cmp.Or(c.OIDC.GroupsClaim, "groups")
	c.OIDC.SessionLifetime.Duration = cmp.Or(c.OIDC.SessionLifetime.Duration, 8*time.Hour)
	c.OIDC.RefreshEvery.Duration = cmp.Or(c.OIDC.RefreshEvery.Duration, 5*time.Minute)
	c.OIDC.OutageGrace.Duration = cmp.Or(c.OIDC.OutageGrace.Duration, time.Hour)
	c.Limits.setDefaults()
	c.OIDC.Realm = cmp.Or(c.OIDC.Realm, c.OIDC.Issuer)
	for _, target := range c.Targets {
		if git := target.Git; git != nil {
			git.Branch = cmp.Or(git.Branch, "main")
			git.setHostDefaults()
			git.Layout = cmp.Or(git.Layout, "plain")
			git.Path = cmp.Or(git.Path, defaultPaths[git.Layout])
		}
	}
	for i := range c.Orgs {
		org := &c.Orgs[i]
		org.Title = cmp.Or(org.Title, org.Name)
		org.Namespace = cmp.Or(org.Namespace, "org-"+org.Name)
		org.Approvals = cmp.Or(org.Approvals, new(1))
		org.setPolicyDefaults()
	}
}

func (c *Config) resolvePaths(folder string) {
	paths := []*string{&c.Database.Path, &c.Database.URL.File, &c.OIDC.ClientSecret.File, &c.OIDC.SealingKey.File, &c.OIDC.CAFile}
	for i := range c.Templates {
		paths = append(paths, &c.Templates[i])
	}
	for _, receiver := range c.Notifications {
		secret, _ := receiver.secret()
		paths = append(paths, &secret.File)
	}
	for _, org := range c.Orgs {
		for i := range org.Pipelines {
			paths = append(paths, &org.Pipelines[i].CAFile, &org.Pipelines[i].Token.File)
		}
	}
	for i := range c.Hubs {
		paths = append(paths, &c.Hubs[i].Kubeconfig)
	}
	for _, target := range c.Targets {
		if git := target.Git; git != nil {
			paths = append(paths, &git.Password.File, &git.SSHKey.File, &git.Committer.SigningKey.File, &git.CAFile, &git.KnownHosts)
			if pulls := git.PullRequests; pulls != nil {
				paths = append(paths, &pulls.Token.File)
				if pulls.App != nil {
					paths = append(paths, &pulls.App.PrivateKey.File)
				}
			}
			// Git's own rule: a remote without a colon is a local path.
			if !strings.Contains(git.URL, ":") {
				paths = append(paths, &git.URL)
			}
		}
	}
	for _, path := range paths {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(folder, *path)
		}
	}
}
