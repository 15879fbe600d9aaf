package giantswarm

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

//go:embed options.schema.json
var optionsSchema []byte

const (
	extraConfigsKey = "extraConfigs"
	// userPriority is where the cluster's own values lie among the extra configs.
	userPriority = 100
	// registriesConfig is the Secret that an installation keeps for all its vSphere clusters.
	registriesConfig = "default/container-registries-configuration"
)

// orgSettings are an org's drivers.giantswarm.
type orgSettings struct {
	// SharedConfigs are the NAMESPACE/NAME of the extra configs that an operator vouches for.
	SharedConfigs []string `json:"sharedConfigs"`
}

// extraConfigs returns the App's list of them. The hub reads each with its own rights, so the org's limits are kept here.
func extraConfigs(in driver.Input) (configs []any, problems cluster.Problems) {
	org, err := driver.DecodeSettings[orgSettings](in.Settings)
	if err != nil {
		problems.AddIn(cluster.InTemplate, "cannot be used until an operator mends the org's drivers.giantswarm %v", err)
	}
	seen := map[string]bool{}
	for i, option := range driver.Items[map[string]any](in.Options, extraConfigsKey) {
		at := cluster.Path(extraConfigsKey).Index(i)
		kind := cmp.Or(driver.Field[string](option, "kind"), "configMap")
		name := driver.Field[string](option, "name")
		namespace := cmp.Or(driver.Field[string](option, "namespace"), in.Namespace)
		place := namespace + "/" + name

		var found cluster.Problems
		switch {
		case seen[kind+" "+place]:
			found.Add(at.Key("name"), "is listed twice")
		case place == registriesConfig && kind == "secret", slices.Contains(org.SharedConfigs, place):
		case namespace != in.Namespace:
			found.Add(at.Key("namespace"), "must be %s, unless an operator adds %s to the org's sharedConfigs", in.Namespace, place)
		case strings.HasSuffix(name, valuesSuffix):
			found.Add(at.Key("name"), "must not be a cluster's own values")
		case kind == "secret", driver.Field[int64](option, "priority") > userPriority:
			found.Warn(at, "wins over the cluster's values, and Slipway cannot see what it holds")
		}
		for _, problem := range found {
			problem.In = cluster.InOptions
			problems = append(problems, problem)
		}
		seen[kind+" "+place] = true
		configs = append(configs, values.Merge(option, map[string]any{"namespace": namespace}))
	}
	return configs, problems
}

// unseenConfigs names the extra configs that no operator has listed. Even the weakest can add a pool, or replace a default that is locked.
func unseenConfigs(in driver.Input) (problems cluster.Problems) {
	org, _ := driver.DecodeSettings[orgSettings](in.Settings) // Render reports faulty settings.
	for i, option := range driver.Items[map[string]any](in.Options, extraConfigsKey) {
		place := cmp.Or(driver.Field[string](option, "namespace"), in.Namespace) + "/" + driver.Field[string](option, "name")
		if place == registriesConfig || slices.Contains(org.SharedConfigs, place) {
			continue
		}
		problems = append(problems, cluster.Problem{
			In: cluster.InOptions, Path: cluster.Path(extraConfigsKey).Index(i).Key("name"),
			Message: "can set values that the org's rules, quotas and locks cannot see: ask an operator to add " + place + " to its sharedConfigs",
		})
	}
	return problems
}
