package giantswarm

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/values"
)

// chart stands in for a cluster chart with its values.
type chart struct {
	// global is that key of the values.
	global                                 *sim.Object
	provider, release, version, kubernetes string
}

// readChart follows the App's release to its versions. The demo has no webhook to refuse an unknown one.
func readChart(s *sim.Step, app *sim.Object, provider, text string) (chart, error) {
	document, problems := values.Parse("", text)
	if document == nil {
		return chart{}, errors.New(problems[0].Message)
	}
	global, _ := document.Data(nil)["global"].(sim.Map)
	c := chart{
		global: &sim.Object{Object: global}, provider: provider,
		version: sim.Text(app, "spec", "version"), kubernetes: releases[0].kubernetes,
	}
	c.release = strings.TrimPrefix(document.Scalar("global.release.version"), "v")
	if strings.HasPrefix(sim.Text(app, "spec", "name"), "release-") {
		c.release = c.version
	}
	for _, component := range sim.Items(s.Get(Release, "", provider+"-"+c.release), "spec", "components") {
		switch version := sim.Text(component, "version"); sim.Text(component, "name") {
		case "kubernetes":
			c.kubernetes = version
		case "cluster-" + provider:
			c.version = cmp.Or(c.version, version)
		}
	}
	return c, nil
}

func (c chart) cluster(app *sim.Object, checksum string) *sim.Object {
	labels := map[string]string{}
	for key := range sim.Field[sim.Map](c.global, "metadata", "labels") {
		labels[key] = sim.Text(c.global, "metadata", "labels", key)
	}
	maps.Copy(labels, map[string]string{
		"giantswarm.io/cluster":         app.GetName(),
		"giantswarm.io/organization":    sim.Text(c.global, "metadata", "organization"),
		"release.giantswarm.io/version": c.release,
		sim.OutcomeLabel:                string(sim.OutcomeOf(app)),
	})
	// An empty outcome is written, so that taking the label off the App reaches the Cluster.
	cluster := capi.Cluster.New(app.GetNamespace(), app.GetName(), sim.Map{})
	cluster.SetLabels(labels)
	cluster.SetAnnotations(map[string]string{checksumAnnotation: checksum})
	return cluster
}

func (c chart) shape() capi.Shape {
	const usualReplicas = 3
	controlPlanes := cmp.Or(sim.Field[int64](c.global, "controlPlane", "replicas"), usualReplicas)
	shape := capi.Shape{Version: "v" + c.kubernetes, ControlPlaneReplicas: controlPlanes}
	pools := slices.Sorted(maps.Keys(sim.Field[sim.Map](c.global, "nodePools")))
	if len(pools) == 0 {
		pools = []string{"def00"}
	}
	for _, name := range pools {
		size := func(key string) int64 { return sim.Field[int64](c.global, "nodePools", name, key) }
		replicas := cmp.Or(size("minSize"), size("replicas"), usualReplicas)
		shape.Workers = append(shape.Workers, capi.Worker{Name: name, Pool: c.provider == "aws", Replicas: replicas})
	}
	return shape
}
