package giantswarm

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/values"
)

// clusterName is the rule of Giant Swarm's own tools. The charts build cloud resources' names from it.
var clusterName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,18}[a-z0-9])?$`)

// Render builds the ConfigMap and then the App, whose admission reads it.
func (Driver) Render(in driver.Input) ([]driver.RenderedObject, cluster.Problems) {
	c := chartOf(in.Template)
	name := in.Spec.Name
	chosen, problems := c.install(in)
	secret, secretProblems := c.secretOf(in.Credential)
	configs, configProblems := extraConfigs(in)
	problems = slices.Concat(problems, secretProblems, configProblems, c.checkLabels(in), c.checkPoolSizes(in))
	if !clusterName.MatchString(name) {
		problems.AddIn(cluster.InName, "must be at most 20 lower-case letters, digits or dashes, with a letter first and no dash last")
	}
	// Helm merges these into what the subchart sees as global, past all locks and counts.
	if len(driver.Field[map[string]any](in.Overrides, "cluster", "global")) > 0 {
		problems.Add("cluster.global", "cannot be set: move its values to global")
	}
	text, err := c.valuesText(in.Spec, chosen)
	if err != nil {
		problems.Add("", "%v", err)
	}

	appLabels := map[string]string{operatorLabel: hubOperator}
	valuesLabels := map[string]string{clusterLabel: name}
	maps.Copy(appLabels, in.Spec.Labels)
	if prevent, _ := values.Get(in.Merged, preventDeletionPath); prevent == true {
		appLabels[preventDeletionLabel] = "true"
		valuesLabels[preventDeletionLabel] = "true"
	}
	configMap := driver.NewObject(configMapKind, "v1", in.Namespace, name+valuesSuffix, valuesLabels, map[string]any{
		"data": map[string]any{valuesKey: text},
	})

	userConfig := map[string]any{"configMap": map[string]any{"name": configMap.GetName(), "namespace": in.Namespace}}
	if secret != "" {
		userConfig["secret"] = map[string]any{"name": secret, "namespace": in.Namespace}
	}
	spec := map[string]any{
		"catalog": c.Catalog, "name": chosen.chart, "version": chosen.version, "namespace": in.Namespace,
		"kubeConfig": map[string]any{"inCluster": true}, "userConfig": userConfig,
	}
	if len(configs) > 0 {
		spec[extraConfigsKey] = configs
	}
	app := driver.NewObject(appKind, "v1alpha1", in.Namespace, name, appLabels, map[string]any{"spec": spec})
	if chosen.release != "" {
		app.SetAnnotations(map[string]string{releaseAnnotation: chosen.release})
	}
	return []driver.RenderedObject{{Object: configMap, Teardown: 1, Wave: 1}, {Object: app, Main: true, HubWide: true}}, problems
}

// valuesText is the user's text, with the request's labels where the chart passes them on to the Cluster.
func (c chart) valuesText(spec cluster.Spec, chosen install) (string, error) {
	if len(spec.Labels) == 0 && !chosen.ownsRelease() {
		return spec.Values, nil
	}
	document, problems := values.Parse("", spec.Values)
	if document == nil {
		return "", errors.New(problems[0].Message)
	}
	var err error
	if chosen.ownsRelease() && document.Has(releasePath) {
		err = errors.Join(document.ExpandAliases(releasePath), document.Prune(releasePath))
	}
	labels := document.NewBatch("")
	for _, key := range slices.Sorted(maps.Keys(spec.Labels)) {
		path := labelsPath.Key(key)
		isWritten := document.Scalar(path) == spec.Labels[key] && spec.Labels[key] != ""
		if c.TakesLabels && !isWritten && err == nil {
			err = labels.Set(path, spec.Labels[key])
		}
	}
	err = errors.Join(err, labels.Flush())
	return document.Text(), err
}

// identityLabels say whose a Cluster is, and what it runs. The chart sets them.
var identityLabels = []string{clusterLabel, organizationLabel, releaseLabel, clusterapi.NameLabel}

func (c chart) checkLabels(in driver.Input) (problems cluster.Problems) {
	for key, value := range in.Spec.Labels {
		problem := cluster.Problem{In: cluster.InLabels, Path: cluster.Path("").Key(key)}
		inValues, _ := values.Get(in.Overrides, labelsPath.Key(key))
		switch domain, _, _ := strings.Cut(key, "/"); {
		case strings.HasSuffix("."+domain, ".giantswarm.io"), key == clusterapi.NameLabel:
			problem.Message = "is a label that steers the hub's operators, and cannot be set"
		case value == "" && c.TakesLabels:
			problem.Message = "needs a value: the chart takes no empty label"
		case inValues != nil && inValues != value:
			problem.Message = "has another value in " + string(labelsPath) + ": keep one of the two"
		default:
			continue
		}
		problems = append(problems, problem)
	}
	for _, key := range identityLabels {
		if _, set := values.Get(in.Overrides, labelsPath.Key(key)); set {
			problems.Add(labelsPath.Key(key), "is a label that the chart sets itself")
		}
	}
	return problems
}
