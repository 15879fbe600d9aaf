package k0rdent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/lru"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// settings are what template.yaml may say.
type settings struct {
	// Template is the name of the ClusterTemplate.
	Template string `json:"template"`
}

// Load makes a template of a chart's schema and defaults.
func (Driver) Load(t cluster.Template, _ fs.FS) (cluster.Template, error) {
	given, err := driver.DecodeSettings[settings](t.Settings)
	if given.Template == "" && t.Upstream.Version != "" {
		// k0rdent's own templates are named after their charts in this way.
		given.Template = t.Upstream.Name + "-" + strings.ReplaceAll(t.Upstream.Version, ".", "-")
	}
	switch {
	case err != nil:
		return t, err
	case given.Template == "":
		return t, errors.New("settings.template must name the ClusterTemplate, such as aws-standalone-cp-1-0-43")
	case len(validation.IsDNS1123Subdomain(given.Template)) > 0:
		return t, fmt.Errorf("settings.template: %q is not the name of a ClusterTemplate", given.Template)
	}
	t.Upstream = cluster.TemplateSource{Name: given.Template}
	t.Description = cmp.Or(t.Description, describe(given.Template))
	return fromChart(t)
}

// ResolveTemplate places the ClusterTemplate, and offers the org's ServiceTemplates as add-ons.
func (Driver) ResolveTemplate(t cluster.Template, env driver.Env) cluster.Template {
	t.Upstream.Namespace = env.Namespace
	t.OptionsSchema = optionsSchema(names(offered(env, serviceTemplateKind)))
	return t
}

// offered returns the ClusterTemplates or ServiceTemplates that the org can use.
func offered(env driver.Env, kind driver.GroupKind) []*driver.Object {
	return slices.DeleteFunc(env.Hub.In(kind, env.Namespace), func(object *driver.Object) bool {
		return !valid(object) || object.GetDeletionTimestamp() != nil
	})
}

func valid(template *driver.Object) bool {
	return driver.Field[bool](template.Object, "status", "valid")
}

// templateRefusal says why the org cannot use a ClusterTemplate or ServiceTemplate, or returns "".
func templateRefusal(env driver.Env, kind driver.GroupKind, templateName string) string {
	live := env.Hub.Get(kind, env.Namespace, templateName)
	switch {
	case !env.Hub.Known:
		return ""
	case live == nil:
		versions := slices.DeleteFunc(names(offered(env, kind)), func(other string) bool { return chartOf(other) != chartOf(templateName) })
		if len(versions) > 0 {
			return fmt.Sprintf("needs the %s %s, and %s has only %s", kind.Kind, templateName, env.Namespace, strings.Join(versions, ", "))
		}
		return fmt.Sprintf("needs the %s %s, which is not in %s: ask a platform admin to add it", kind.Kind, templateName, env.Namespace)
	case !valid(live):
		cause := cmp.Or(driver.Field[string](live.Object, "status", "validationError"), "k0rdent has not checked it yet")
		return fmt.Sprintf("needs the %s %s, which is not valid: %s", kind.Kind, templateName, cause)
	}
	return ""
}

func names(objects []*driver.Object) []string {
	list := make([]string, len(objects))
	for i, object := range objects {
		list[i] = object.GetName()
	}
	return list
}

var versionSuffix = regexp.MustCompile(`(-\d+){3}$`)

// chartOf takes the version off a name such as aws-standalone-cp-1-0-43.
func chartOf(templateName string) string { return versionSuffix.ReplaceAllString(templateName, "") }

func describe(templateName string) string { return "The ClusterTemplate " + templateName + "." }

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
		t.Title = title(object)
		t.Upstream = cluster.TemplateSource{Namespace: env.Namespace, Name: object.GetName()}
		t.Description = cmp.Or(strings.TrimSpace(driver.Field[string](status, "description")), describe(object.GetName()))
		templates = append(templates, t)
	}
	return templates
}

// charts caches the templates made from a hub's charts, since a form is validated on every keystroke.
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
