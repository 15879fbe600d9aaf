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
	switch {
	case err != nil:
		return t, err
	case given.Template == "":
		return t, errors.New("settings.template must name the ClusterTemplate, such as aws-standalone-cp-1-0-43")
	case len(validation.IsDNS1123Subdomain(given.Template)) > 0:
		return t, fmt.Errorf("settings.template: %q is not the name of a ClusterTemplate", given.Template)
	}
	t.Basis = cluster.Basis{Name: given.Template}
	t.Description = cmp.Or(t.Description, describe(given.Template))
	return fromChart(t)
}

// Discover returns the valid ClusterTemplates in the org's namespace. k0rdent takes them from no other.
func (Driver) Discover(env driver.Env) []cluster.Template {
	var templates []cluster.Template
	for _, object := range offered(env, clusterTemplateKind) {
		status := driver.Field[map[string]any](object.Object, "status")
		t := cluster.Template{
			Driver:      name,
			Title:       title(object),
			Description: cmp.Or(strings.TrimSpace(driver.Field[string](status, "description")), describe(object.GetName())),
			Basis:       cluster.Basis{Namespace: env.Namespace, Name: object.GetName()},
			Defaults:    values.Marshal(values.Merge(driver.Field[map[string]any](status, "config"))),
			Schema:      publishedSchema(env, driver.Field[string](status, "schemaConfigMapName")),
		}
		if t, err := fromChart(t); err == nil {
			templates = append(templates, t)
		}
	}
	return templates
}

// publishedSchema returns nil for a schema that is missing or unusable, since the defaults still make a form.
func publishedSchema(env driver.Env, configMapName string) json.RawMessage {
	configMap := env.Hub.Get(configMapKind, env.Namespace, configMapName)
	if configMap == nil {
		return nil
	}
	raw := json.RawMessage(schemaIn(configMap))
	if _, err := schema.Compile(raw); err != nil {
		return nil
	}
	return raw
}

// Tailor places the ClusterTemplate, and offers the org's ServiceTemplates as add-ons.
func (Driver) Tailor(t cluster.Template, env driver.Env) cluster.Template {
	t.Basis.Namespace = env.Namespace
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

// unusable says why the org cannot use a ClusterTemplate or ServiceTemplate, or returns "".
func unusable(env driver.Env, kind driver.GroupKind, templateName string) string {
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

func title(template *driver.Object) string {
	version := versionSuffix.FindString(template.GetName())
	if version == "" {
		return template.GetName()
	}
	return chartOf(template.GetName()) + " " + strings.ReplaceAll(version[1:], "-", ".")
}

func describe(templateName string) string { return "The ClusterTemplate " + templateName + "." }
