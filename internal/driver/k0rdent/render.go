package k0rdent

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

const (
	clusterLabels = "clusterLabels"
	// maxNameLength is Helm's limit for a release, which takes the cluster's name. No webhook checks it.
	maxNameLength = 53
)

// Render builds the ClusterDeployment.
func (Driver) Render(in driver.Input) ([]driver.RenderedObject, cluster.Problems) {
	problems := checkAdmission(in)
	chart, err := schema.Compile(in.Template.Schema)
	if err != nil {
		problems.AddIn(cluster.InTemplate, "cannot be used: %v", err)
		return nil, problems
	}
	for _, path := range findBlanks(chart.Root(), in.Merged, "").mustFill {
		problems.Add(path, "must be filled in")
	}
	config := values.Merge(in.Overrides)
	problems = slices.Concat(problems, checkZones(in.Merged), checkPoolSizes(in), passLabels(in, chart, config))

	spec := map[string]any{"template": in.Template.Upstream.Name, "credential": in.Credential.Name}
	for _, key := range specOptions {
		spec[key] = in.Options[key]
	}
	spec = driver.OmitEmpty(spec)
	// Without a config, even an empty one, the webhook turns the deployment into a dry run.
	spec["config"] = config
	services, refused := renderServices(in)
	if len(services) > 0 {
		spec["serviceSpec"] = map[string]any{"services": services}
	}
	version := in.Hub.Version(deploymentKind, "v1beta1", "v1alpha1")
	deployment := driver.NewObject(deploymentKind, version, in.Namespace, in.Spec.Name, in.Spec.Labels, map[string]any{"spec": spec})
	return []driver.RenderedObject{{Object: deployment, Main: true}}, append(problems, refused...)
}

func checkAdmission(in driver.Input) (problems cluster.Problems) {
	if len(in.Spec.Name) > maxNameLength {
		problems.AddIn(cluster.InName, "must be at most %d characters, as it also names a Helm release", maxNameLength)
	}
	template := in.Template.Upstream.Name
	if cause := templateRefusal(in.Env, clusterTemplateKind, template); cause != "" {
		problems.AddIn(cluster.InTemplate, "%s", cause)
	} else if in.Hub.Known && len(infrastructureProviders(in.Hub.Get(clusterTemplateKind, in.Namespace, template))) == 0 {
		problems.AddIn(cluster.InTemplate, "needs the ClusterTemplate %s, which names no infrastructure provider", template)
	}
	if cause := credentialRefusal(in.Template, in.Env, in.Credential.Name); cause != "" && in.Credential.Name != "" {
		problems.AddIn(cluster.InCredential, "%s", cause)
	}
	return problems
}

// checkZones warns if a GKE cluster's workers cannot be split evenly, since GKE gives each zone the same number.
func checkZones(merged map[string]any) (problems cluster.Problems) {
	const usualZones = 3
	if _, isGKE := merged["gkeClusterName"]; !isGKE || merged["enableAutopilot"] == true {
		return nil
	}
	workers := driver.Field[int64](merged, "workersNumber")
	switch zones := int64(len(driver.Field[[]any](merged, "machines", "nodeLocations"))); {
	case zones > 0 && workers%zones != 0:
		problems.Warn("workersNumber", "should be a multiple of %d, the number of zones in machines.nodeLocations", zones)
	case zones == 0 && workers%usualZones != 0:
		problems.Warn("workersNumber", "should be a multiple of the number of zones, which in most regions is %d", usualZones)
	}
	return problems
}

// passLabels gets the ClusterDeployment's labels to the Cluster, where selectors look. The controller
// copies them only if config has no clusterLabels, not even empty ones. So config gets all or none.
func passLabels(in driver.Input, chart *schema.Schema, config map[string]any) (problems cluster.Problems) {
	if !readsLabels(in.Template, chart) {
		if len(in.Spec.Labels) > 0 {
			problems.WarnIn(cluster.InLabels, "will not reach the Cluster, where MultiClusterServices look for them: the chart has no clusterLabels")
		}
		return problems
	}
	labels := map[string]any{}
	maps.Copy(labels, driver.Field[map[string]any](config, clusterLabels))
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		path := cluster.Path(clusterLabels).Key(key)
		text, _ := labels[key].(string)
		if len(validation.IsQualifiedName(key)) > 0 || len(validation.IsValidLabelValue(text)) > 0 {
			problems.Add(path, "must be a label: a name and a value of at most 63 letters, digits, dashes, underscores or dots")
		} else if requested, both := in.Spec.Labels[key]; both && requested != text {
			problems.Warn(path, "gives way to the request's label of that name")
		}
	}
	for key, value := range in.Spec.Labels {
		labels[key] = value
	}
	delete(config, clusterLabels)
	if len(labels) > 0 {
		labels[cluster.OrgLabel] = in.Spec.Org
		labels[cluster.ClusterLabel] = in.Spec.Name
		config[clusterLabels] = labels
	}
	return problems
}

// labelsOf returns what passLabels gets to the Cluster, over the chart's own defaults.
func labelsOf(in driver.Input) map[string]string {
	inValues := in.LabelsAt(driver.ValueField(clusterLabels))
	if len(inValues) > 0 {
		chart, err := schema.Compile(in.Template.Schema)
		if err == nil && !readsLabels(in.Template, chart) {
			inValues = nil
		}
	}
	return driver.MergeLabels(inValues, in.Spec.Labels)
}

func readsLabels(t cluster.Template, chart *schema.Schema) bool {
	if slices.Contains(chart.Root().Keys(), clusterLabels) {
		return true
	}
	defaults, _ := values.Parse("", t.Defaults)
	return defaults != nil && defaults.Has(clusterLabels)
}

// Locate maps a field under spec.config to the values.
func (Driver) Locate(_ *driver.Object, field string) (cluster.Path, bool) {
	inConfig, found := strings.CutPrefix(field, "spec.config.")
	if !found {
		return "", false
	}
	path, err := cluster.ParsePath(inConfig)
	if err != nil {
		return "", false
	}
	return path, true
}
