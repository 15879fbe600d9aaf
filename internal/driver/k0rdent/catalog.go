package k0rdent

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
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
	t.Upstream = cluster.Upstream{Name: given.Template}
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

func describe(templateName string) string { return "The ClusterTemplate " + templateName + "." }
