package k0rdent

import (
	"cmp"
	"encoding/json"
	"strings"

	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// Discover returns the valid ClusterTemplates in the org's namespace. k0rdent takes them from no other.
func (Driver) Discover(env driver.Env) []cluster.Template {
	var templates []cluster.Template
	for _, object := range offered(env, clusterTemplateKind) {
		status := driver.Field[map[string]any](object.Object, "status")
		var published string
		if configMap := env.Hub.Get(configMapKind, env.Namespace, driver.Field[string](status, "schemaConfigMapName")); configMap != nil {
			published = schemaIn(configMap)
		}
		t, err := fromHub(published, driver.Field[map[string]any](status, "config"))
		if err != nil {
			continue
		}
		t.Title, t.Upstream = title(object), cluster.Upstream{Namespace: env.Namespace, Name: object.GetName()}
		t.Description = cmp.Or(strings.TrimSpace(driver.Field[string](status, "description")), describe(object.GetName()))
		templates = append(templates, t)
	}
	return templates
}

// charts spares every keystroke's validation the reading of all the charts on the hub.
var charts = lru.New(256)

// fromHub is fromChart for what a ClusterTemplate publishes. If its schema is unusable, the defaults still make a form.
func fromHub(published string, config map[string]any) (cluster.Template, error) {
	defaults, err := json.Marshal(config)
	if err != nil {
		return cluster.Template{}, err
	}
	key := [2]string{published, string(defaults)}
	if cached, found := charts.Get(key); found {
		return cached.(cluster.Template), nil
	}
	t := cluster.Template{Driver: name, Schema: json.RawMessage(published), Defaults: values.Marshal(values.Merge(config))}
	if _, err := schema.Compile(t.Schema); err != nil {
		t.Schema = nil
	}
	t, err = fromChart(t)
	if err != nil {
		return t, err
	}
	charts.Add(key, t)
	return t, nil
}

func title(template *driver.Object) string {
	version := versionSuffix.FindString(template.GetName())
	if version == "" {
		return template.GetName()
	}
	return chartOf(template.GetName()) + " " + strings.ReplaceAll(version[1:], "-", ".")
}
