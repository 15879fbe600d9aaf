package capi

import (
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

const maxFeaturedVariables = 4

// featured returns the fields for the form's first page, beside the variables that must be filled in.
func (c class) featured() []cluster.Path {
	paths := []cluster.Path{"version"}
	for _, v := range c.Variables {
		if v.Prominent && len(paths) <= maxFeaturedVariables {
			paths = append(paths, cluster.Path("variables").Key(v.Name))
		}
	}
	if c.ControlPlane.Machines {
		paths = append(paths, "controlPlane.replicas")
	}
	if list := c.firstWorkerList(); list != "" {
		for _, key := range []string{"name", "class", "replicas"} {
			paths = append(paths, cluster.Path("workers").Key(list).Key(cluster.AnySegment).Key(key))
		}
	}
	return paths
}

// hidden are the fields that the class has no use for.
func (c class) hidden() []cluster.Path {
	var paths []cluster.Path
	for _, list := range workerLists {
		if len(c.Workers[list]) == 0 {
			paths = append(paths, cluster.Path("workers").Key(list))
		}
	}
	if len(c.Variables) == 0 && !c.ExternalVariables {
		paths = append(paths, "variables", "controlPlane.variables", "workers.*.*.variables")
	}
	return paths
}

func (c class) firstWorkerList() string {
	for _, list := range workerLists {
		if len(c.Workers[list]) > 0 {
			return list
		}
	}
	return ""
}

// withStarter fills a new form with the smallest useful cluster, where the template's defaults do not.
func withStarter(t cluster.Template, c class) (cluster.Template, error) {
	defaults, problems := values.Parse("values.yaml", t.Defaults)
	if defaults == nil {
		return t, fmt.Errorf("values.yaml: %s", problems[0])
	}
	// With the map always there, each missing variable is reported under its own name.
	if !defaults.Has("variables") && len(c.requiredVariables()) > 0 {
		if err := defaults.Set("variables", map[string]any{}); err != nil {
			return t, fmt.Errorf("values.yaml: %w", err)
		}
		t.Defaults = defaults.Text()
	}
	if t.Starter != "" {
		return t, nil
	}

	add := func(path cluster.Path, key string, value any) {
		if !defaults.Has(path) {
			t.Starter += values.Marshal(map[string]any{key: value})
		}
	}
	if offered := c.offeredVersions(); len(offered) > 0 {
		add("version", "version", offered[0])
	}
	if c.ControlPlane.Machines {
		add("controlPlane.replicas", "controlPlane", map[string]any{"replicas": int64(1)})
	}
	if list := c.firstWorkerList(); list != "" {
		first := c.Workers[list][0]
		group := map[string]any{"name": "workers", "class": first.Name}
		if !first.Autoscaled {
			group["replicas"] = int64(1)
		}
		add("workers", "workers", map[string]any{list: []any{group}})
	}
	return t, nil
}

// withAdmittedVersion returns the template's Starter, changed if need be to open with a version that the class admits.
func withAdmittedVersion(t cluster.Template, c class) string {
	starter, _ := values.Parse("", t.Starter)
	defaults, _ := values.Parse("", t.Defaults)
	if starter == nil || defaults == nil {
		return t.Starter
	}
	version, _ := values.Merge(defaults.Data(nil), starter.Data(nil))["version"].(string)
	if slices.Contains(c.Versions, withV(version)) || starter.Set("version", c.offeredVersions()[0]) != nil {
		return t.Starter
	}
	return starter.Text()
}
