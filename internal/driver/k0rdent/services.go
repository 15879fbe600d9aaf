package k0rdent

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
	"slipway.dev/slipway/internal/values"
)

//go:embed options.schema.json
var baseOptions []byte

// specOptions are the options that go into a ClusterDeployment's spec as they are.
var specOptions = []string{"cleanupOnDeletion", "propagateCredentials", "clusterAuth", "auditPolicy", "dataSource", "ipamClaim"}

const servicesOption cluster.Path = "services"

func optionsSchema(serviceTemplates []string) json.RawMessage {
	if len(serviceTemplates) == 0 {
		return baseOptions
	}
	keys := []string{"properties", "services", "items", "properties", "template"}
	return jsonedit.Edit(baseOptions, keys, func(rules jsonedit.Object) jsonedit.Object {
		return rules.With("enum", jsonedit.Encode(serviceTemplates))
	})
}

// release is the namespace and name of an add-on's Helm release, by which k0rdent tells one add-on from another.
type release struct{ namespace, name string }

func releaseOf(fields map[string]any) release {
	return release{cmp.Or(driver.Field[string](fields, "namespace"), "default"), driver.Field[string](fields, "name")}
}

// renderServices returns spec.serviceSpec.services, and what the webhook would refuse in them.
func renderServices(in driver.Input) (list []any, problems cluster.Problems) {
	var services []map[string]any
	for i, given := range driver.Items[map[string]any](in.Options, "services") {
		service := driver.OmitEmpty(given, "values.*")
		if template := driver.Field[string](service, "template"); template != "" {
			service["name"] = cmp.Or(driver.Field[string](service, "name"), chartOf(template))
			if cause := cmp.Or(templateRefusal(in.Env, serviceTemplateKind, template), incompatible(in, service)); cause != "" {
				problems.Add(servicesOption.Index(i).Key("template"), "%s", cause)
			}
		}
		if helmValues, isMap := service["values"].(map[string]any); isMap {
			service["values"] = values.Marshal(helmValues)
		}
		services = append(services, service)
		list = append(list, service)
	}
	problems = append(problems, checkReleases(services)...)
	for i := range problems {
		problems[i].In = cluster.InOptions
	}
	return list, problems
}

// incompatible says why an add-on does not accept the ClusterTemplate's Kubernetes version, where both state one.
func incompatible(in driver.Input, service map[string]any) string {
	template := in.Hub.Get(clusterTemplateKind, in.Namespace, in.Template.Upstream.Name)
	addOn := in.Hub.Get(serviceTemplateKind, in.Namespace, driver.Field[string](service, "template"))
	if template == nil || addOn == nil || service["disable"] == true {
		return ""
	}
	version, err := semver.NewVersion(driver.Field[string](template.Object, "status", "k8sVersion"))
	if err != nil {
		return ""
	}
	wanted := driver.Field[string](addOn.Object, "status", "k8sConstraint")
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return ""
	}
	if constraint.Check(version) {
		return ""
	}
	return "needs Kubernetes " + wanted + ", and this cluster has " + version.Original()
}

func checkReleases(services []map[string]any) (problems cluster.Problems) {
	var releases []release
	needs := map[release][]release{}
	for i, service := range services {
		at := servicesOption.Index(i)
		own := releaseOf(service)
		for _, key := range []string{"name", "namespace"} {
			if text := driver.Field[string](service, key); text != "" && len(validation.IsDNS1123Label(text)) > 0 {
				problems.Add(at.Key(key), "must be at most 63 lower-case letters, digits or dashes, with no dash first or last")
			}
		}
		if own.name != "" && slices.Contains(releases, own) {
			problems.Add(at.Key("name"), "must differ from that of the other add-on named %s in the namespace %s", own.name, own.namespace)
		}
		releases = append(releases, own)
		for _, dependency := range driver.Items[map[string]any](service, "dependsOn") {
			needs[own] = append(needs[own], releaseOf(dependency))
		}
	}
	for i, service := range services {
		for j, dependency := range driver.Items[map[string]any](service, "dependsOn") {
			switch at, needed := servicesOption.Index(i).Key("dependsOn").Index(j), releaseOf(dependency); {
			case needed.name == "":
			case !slices.Contains(releases, needed):
				problems.Add(at, "must be another of the add-ons, and none is named %s in the namespace %s", needed.name, needed.namespace)
			case leadsTo(needs, needed, releases[i], map[release]bool{}):
				problems.Add(at, "makes %s wait for itself", releases[i].name)
			}
		}
	}
	return problems
}

func leadsTo(needs map[release][]release, from, to release, seen map[release]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(needs[from], func(next release) bool { return leadsTo(needs, next, to, seen) })
}
