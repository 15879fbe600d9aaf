package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/expect"
)

const onePolicy = `url: https://slipway.example.com
oidc: {issuer: "https://id.example.com", clientID: slipway}
hubs: [{name: hub}]
targets: [{name: hub, hub: hub}]
include: [teams/*.yaml]
prices: {currency: EUR, per: hour, machines: {small: 0.10}}
rules:
  - {name: costly, when: cost > 2000, approvals: 1, approvers: [finance]}
orgDefaults:
  groups: {member: ["{org}-devs"], admin: ["{org}-admins"]}
  targets: [hub]
  templates: [standard]
  quota: {clusters: 5, budget: 3000}
`

func loadFiles(t *testing.T, files map[string]string) (*config.Config, error) {
	t.Helper()
	folder := t.TempDir()
	expect.NoError(t, os.Mkdir(filepath.Join(folder, "teams"), 0o700))
	for name, text := range files {
		expect.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return config.Load(filepath.Join(folder, "slipway.yaml"), driver.NewSet(capi.Driver{}))
}

func TestThirtyOrgsShareOnePolicyInFewLines(t *testing.T) {
	files := map[string]string{"slipway.yaml": onePolicy, "teams/.swap.yaml": "{"}
	for i := range 30 {
		files[fmt.Sprintf("teams/t%02d.yaml", i)] = fmt.Sprintf("name: t%02d\ntitle: Team %[1]d\n", i)
	}
	files["teams/t07.yaml"] += "quota: {clusters: 9}\ntemplates: ['*']\nrules: [{name: free, when: 'true', approvals: 0}]\n"
	lines := 0
	for _, text := range files {
		lines += strings.Count(text, "\n")
	}
	cfg, err := loadFiles(t, files)
	expect.NoError(t, err)
	expect.Equal(t, "30 orgs in under 150 lines", len(cfg.Orgs) == 30 && lines < 150, true)
	org := cfg.Orgs[7]
	expect.Equal(t, "groups", org.Groups, config.Groups{Member: []string{"t07-devs"}, Admin: []string{"t07-admins"}})
	expect.Equal(t, "quota", org.Quota, config.Quota{Clusters: new(9), Budget: new(3000)})
	expect.Equal(t, "templates", org.Templates, []string{"*"})
	expect.Equal(t, "rules", []string{org.Rules[0].Name, org.Rules[1].Name}, []string{"costly", "free"})
	expect.Equal(t, "the next org's clusters", *cfg.Orgs[8].Quota.Clusters, 5)

	text, err := cfg.Flattened()
	expect.NoError(t, err)
	flat, err := loadFiles(t, map[string]string{"slipway.yaml": string(text)})
	expect.NoError(t, err)
	expect.Equal(t, "the orgs of the flattened file", flat.Orgs, cfg.Orgs)
}

func TestAMistakeInATeamsFileNamesThatFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"name: a\n\ntargets: [hbu]\n":                                  `a.yaml:3: targets[0]: there is no target named "hbu"`,
		"orgs:\n  - name: a\n  - name: a\n":                            `a.yaml:3: orgs[1].name: "a" is used twice`,
		"name: a\nplatformAdmins: [me]\n":                              "a.yaml:2: platformAdmins: unknown key",
		"orgs: [{name: a}]\nrules: []\n":                               "a.yaml:1: orgs: an included file holds one org",
		"name: a\nrules: [{name: costly, when: 'true', approvals: 0}]": `a.yaml:2: rules[0].name: "costly" is used twice`,
		"title: A\n":            "a.yaml:1: name: is required",
		"name: a\n  title: [\n": "a.yaml: yaml: line 2",
	} {
		_, err := loadFiles(t, map[string]string{"slipway.yaml": onePolicy, "teams/a.yaml": text})
		expect.Contains(t, err, want)
	}
}

func TestMergeKeysFillInWhatAnOrgLeavesOut(t *testing.T) {
	cfg, err := loadFiles(t, map[string]string{"slipway.yaml": onePolicy, "teams/a.yaml": `x-strict: &strict {approvals: 2, title: Strict}
x-small: &small {approvals: 3, quota: {nodes: 4}}
orgs:
  - {<<: [*strict, *small], name: a, title: Own}
`})
	expect.NoError(t, err)
	org := cfg.Orgs[0]
	expect.Equal(t, "settings", []any{org.Title, *org.Approvals, *org.Quota.Nodes, *org.Quota.Clusters}, []any{"Own", 2, 4, 5})
}
