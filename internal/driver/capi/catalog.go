package capi

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// settings are what template.yaml may say.
type settings struct {
	// Class is the class's name, where the file has a placeholder or several classes.
	Class string `json:"class"`
	// Namespace holds the class. It defaults to the one in the file, and then to the org's.
	Namespace string `json:"namespace"`
	// Versions are offered in the form. Others can still be typed.
	Versions []string `json:"versions"`
	// MachineTypes says where the values hold the types of machines, so that they can be priced.
	MachineTypes machineTypes `json:"machineTypes"`
}

// Load makes a template of the folder's clusterclass.yaml.
func (Driver) Load(t cluster.Template, folder fs.FS) (cluster.Template, error) {
	given, err := driver.DecodeSettings[settings](t.Settings)
	if err != nil {
		return t, err
	}
	content, err := fs.ReadFile(folder, classFileName)
	if err != nil {
		return t, fmt.Errorf("a capi template needs its ClusterClass: %w", err)
	}
	file, err := readClassFile(content, given)
	if err != nil {
		return t, fmt.Errorf("%s: %w", classFileName, err)
	}
	t.Upstream, err = given.upstream(file.class)
	if err != nil {
		return t, err
	}
	for _, definition := range driver.Items[map[string]any](file.class.Object, "spec", "variables") {
		if dropUnknownValues(driver.Field[map[string]any](definition, "schema", "openAPIV3Schema")) {
			definition["required"] = false
		}
	}

	c := readClass(file.class, file.templates)
	if err := c.dropUnnamedWorkers(); err != nil {
		return t, fmt.Errorf("%s: %w", classFileName, err)
	}
	if err := given.MachineTypes.check(c); err != nil {
		return t, err
	}
	c.MachineTypes = given.MachineTypes
	if slices.ContainsFunc(c.Versions, func(version string) bool { return driver.ParseVersion(version) == nil }) {
		c.Versions = nil
	}
	for i, version := range given.Versions {
		version = withV(version)
		if driver.ParseVersion(version) == nil {
			return t, fmt.Errorf("settings.versions[%d] %s", i, versionRule)
		} else if len(c.Versions) > 0 && !slices.Contains(c.Versions, version) {
			return t, fmt.Errorf("settings.versions[%d] is not among the class's kubernetesVersions", i)
		}
		c.Offered = append(c.Offered, version)
	}
	return complete(t, file.class, c, file.order)
}

func (s settings) upstream(object *driver.Object) (cluster.TemplateSource, error) {
	known := func(text string) string {
		if unknownValue.MatchString(text) {
			return ""
		}
		return text
	}
	upstream := cluster.TemplateSource{
		Name:      cmp.Or(s.Class, known(object.GetName())),
		Namespace: cmp.Or(s.Namespace, known(object.GetNamespace())),
	}
	switch {
	case upstream.Name == "":
		return upstream, fmt.Errorf("%s does not give the class's name: set settings.class", classFileName)
	case len(validation.IsDNS1123Subdomain(upstream.Name)) > 0:
		return upstream, fmt.Errorf("settings.class: %q is not the name of a class", upstream.Name)
	case upstream.Namespace != "" && len(validation.IsDNS1123Label(upstream.Namespace)) > 0:
		return upstream, fmt.Errorf("settings.namespace: %q is not the name of a namespace", upstream.Namespace)
	}
	return upstream, nil
}

// Discover returns the usable classes in the namespaces that the org may use.
func (Driver) Discover(env driver.Env) []cluster.Template {
	var templates []cluster.Template
	for _, object := range env.Hub.In(classKind, namespaces(env)...) {
		if !usable(object) {
			continue
		}
		t := cluster.Template{Driver: name, Upstream: cluster.TemplateSource{Namespace: object.GetNamespace(), Name: object.GetName()}}
		c := readClass(object, env.Hub.In(kubeadmTemplateKind, object.GetNamespace()))
		if t, err := complete(t, object, c, nil); err == nil {
			templates = append(templates, t)
		}
	}
	return templates
}

func namespaces(env driver.Env) []string {
	return append([]string{env.Namespace}, env.TemplateNamespaces...)
}

// usable reports whether a ClusterClass has been reconciled, by the same test as Cluster API's webhook. Until then, the hub checks no
// variables.
func usable(object *driver.Object) bool {
	variables := driver.ReadConditions(object, nil, "status", "conditions").Get("VariablesReady", "VariablesReconciled")
	return object.GetDeletionTimestamp() == nil &&
		driver.Field[int64](object.Object, "status", "observedGeneration") == object.GetGeneration() &&
		variables.Type != "" && !variables.False()
}

// complete fills in all that follows from the class, and keeps what template.yaml said.
func complete(t cluster.Template, object *driver.Object, c class, order keyOrder) (cluster.Template, error) {
	t.Title = cmp.Or(t.Title, t.Upstream.Name)
	t.Description = cmp.Or(t.Description, describe(object, t.Upstream))
	t.Settings = jsonedit.Encode(c)
	t.Schema = c.valuesSchema(order)
	if len(t.Featured) == 0 {
		t.Featured = c.featured()
	}
	if t.Networks == nil {
		t.Networks = map[string]cluster.Path{"pods": "clusterNetwork.pods.cidrBlocks", "services": "clusterNetwork.services.cidrBlocks"}
	}
	t.Hidden = append(slices.Clone(t.Hidden), c.hidden()...)
	return withStarter(t, c)
}

// describe makes up a template's description from the class's providers, since a ClusterClass has no field for one.
func describe(object *driver.Object, upstream cluster.TemplateSource) string {
	kind := func(part string) string { return strings.TrimSuffix(providers(object)[part], "Template") }
	class := path.Join(upstream.Namespace, upstream.Name)
	return fmt.Sprintf("The ClusterClass %s, which builds on %s and %s.", class, kind("infrastructure"), kind("controlPlane"))
}
