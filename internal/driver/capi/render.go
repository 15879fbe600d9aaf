package capi

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/values"
)

// verbatim are the values in which "", [] and {} mean something. Elsewhere v1beta2 refuses them.
var verbatim = []cluster.Path{
	"variables.*",
	"controlPlane.variables.overrides.*.value", "workers.*.*.variables.overrides.*.value",
	"controlPlane.metadata.*.*", "workers.*.*.metadata.*.*",
}

// Render builds the Cluster. The template's defaults are written, as the hub
// does not know them. The class's defaults are not: the webhook adds those.
func (Driver) Render(in driver.Input) ([]driver.RenderedObject, cluster.Problems) {
	var problems cluster.Problems
	c, err := classOf(in.Template)
	if err != nil {
		problems.AddIn(cluster.InTemplate, "was not made by the Cluster API driver: %v", err)
		return nil, problems
	}
	upstream := in.Template.Upstream
	upstream.Namespace = cmp.Or(upstream.Namespace, in.Namespace)
	problems = append(problems, checkClassOnHub(upstream, in.Env)...)

	apiVersion := clusterapi.Version(in.Hub)
	data := driver.OmitEmpty(values.Merge(in.Merged), verbatim...)
	if version, ok := data["version"].(string); ok {
		data["version"] = withV(version)
		problems = append(problems, c.checkVersion(withV(version))...)
	}
	variables := driver.Field[map[string]any](data, "variables")
	problems = append(problems, checkNetwork(data)...)
	check := variableCheck{class: c, in: in}
	problems = append(problems, check.variables(variables)...)
	groups := groupsOf(data)
	for _, g := range groups {
		g.upgrade(in.Namespace)
		g.check(c, groups)
		g.problems = append(g.problems, check.overrides(g)...)
		if apiVersion == clusterapi.V1Beta1 {
			g.downgrade(in.Namespace)
		}
		problems = append(problems, g.problems...)
	}

	// Converting a group can leave empty maps behind.
	data = driver.OmitEmpty(data, verbatim...)
	topology := classReference(upstream, in.Namespace, apiVersion)
	for _, key := range []string{"version", "controlPlane", "workers"} {
		if value, ok := data[key]; ok {
			topology[key] = value
		}
	}
	if list := c.variableList(variables); len(list) > 0 {
		topology["variables"] = list
	}
	spec := map[string]any{"topology": topology}
	if network, ok := data["clusterNetwork"]; ok {
		spec["clusterNetwork"] = network
	}
	object := driver.NewObject(clusterapi.Cluster, apiVersion, in.Namespace, in.Spec.Name, in.Spec.Labels, map[string]any{"spec": spec})
	return []driver.RenderedObject{{Object: object, Main: true}}, problems
}

// classReference names the namespace only when it must: hubs before v1.9.5 lack the field.
func classReference(upstream cluster.TemplateSource, own, apiVersion string) map[string]any {
	if upstream.Namespace == own {
		upstream.Namespace = ""
	}
	if apiVersion == clusterapi.V1Beta1 {
		return driver.OmitEmpty(map[string]any{"class": upstream.Name, "classNamespace": upstream.Namespace})
	}
	return driver.OmitEmpty(map[string]any{"classRef": map[string]any{"name": upstream.Name, "namespace": upstream.Namespace}})
}

func (c class) variableList(given map[string]any) []any {
	var list []any
	for _, name := range slices.Concat(c.variableNames(), c.externalNames(given)) {
		if value, ok := given[name]; ok {
			list = append(list, map[string]any{"name": name, "value": value})
		}
	}
	return list
}

// checkClassOnHub checks that the org may use the class, and that the hub has it. The webhook checks neither.
func checkClassOnHub(upstream cluster.TemplateSource, env driver.Env) cluster.Problems {
	var problems cluster.Problems
	if !env.Hub.Known {
		return nil
	}
	switch live := env.Hub.Get(classKind, upstream.Namespace, upstream.Name); {
	case !slices.Contains(namespaces(env), upstream.Namespace):
		problems.AddIn(cluster.InTemplate,
			"uses a ClusterClass in %s, which is not among the org's template namespaces: ask a platform admin to add it",
			upstream.Namespace)
	case live == nil:
		problems.WarnIn(cluster.InTemplate,
			"needs the ClusterClass %s in %s, which the hub does not have: nothing will be built until it is installed",
			upstream.Name, upstream.Namespace)
	case !usable(live):
		problems.WarnIn(cluster.InTemplate,
			"uses the ClusterClass %s in %s, which the hub has not reconciled: nothing will be built until it has",
			upstream.Name, upstream.Namespace)
	}
	return problems
}

func (c class) checkVersion(version string) cluster.Problems {
	var problems cluster.Problems
	if driver.ParseVersion(version) == nil {
		problems.Add("version", versionRule)
	} else if len(c.Versions) > 0 && !slices.Contains(c.Versions, version) {
		problems.Add("version", "must be one that the class supports: %s", strings.Join(c.Versions, ", "))
	}
	return problems
}

// checkNetwork refuses a malformed address range, as the webhook does, and warns of ranges that overlap.
func checkNetwork(data map[string]any) (problems cluster.Problems) {
	var overlaps driver.OverlapCheck
	for _, use := range []string{"pods", "services"} {
		for i, item := range driver.Items[any](data, "clusterNetwork", use, "cidrBlocks") {
			at := cluster.Path("clusterNetwork").Key(use).Key("cidrBlocks").Index(i)
			if text, isText := item.(string); isText && !overlaps.Add(text, at, &problems) {
				problems.Add(at, "must be an address range, such as 192.168.0.0/16")
			}
		}
	}
	return problems
}
