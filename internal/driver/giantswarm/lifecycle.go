package giantswarm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// defaultNodes is the size of a control plane, and of the pool that a chart adds when the values have none.
const defaultNodes = 3

// Outline reads the node pools, which are elastic on AWS and of a fixed size elsewhere.
func (Driver) Outline(in driver.Input) driver.Outline {
	c := chartOf(in.Template)
	root := c.Metadata.Parent()
	outline := driver.Outline{Unseen: unseenConfigs(in), Version: c.Version, NewPool: c.newPool(), Labels: c.labels(in)}
	if c.TakesRelease {
		outline.Version = strings.TrimPrefix(in.Text(driver.ValueField(releasePath)), "v")
		outline.VersionAt = releasePath
		if release := driver.ParseVersion(outline.Version); release != nil {
			outline.UpgradeLimit = driver.UpgradeLimit{Below: fmt.Sprintf("%d.0", release.Major()+2), Reason: "a major release cannot be skipped"}
		}
	}
	if c.provider() != "eks" && c.provider() != "aks" {
		plane := root.Key("controlPlane")
		pool := in.FixedPool(cluster.ControlPlane, driver.ValueField(plane.Key("replicas")), defaultNodes)
		pool = pool.WithMachine(in, driver.ValueField(plane.Key("instanceType")))
		if in.Get(pool.MaxAt) == nil {
			pool.MinAt = driver.FieldRef{}
			pool.MaxAt = driver.FieldRef{}
		}
		outline.Pools = append(outline.Pools, pool)
	}
	pools, implied := c.workerPools(in, root.Key("nodePools"))
	outline.Pools = append(outline.Pools, pools...)
	outline.Implied = implied
	if len(pools) == 0 {
		outline.Pools = append(outline.Pools, driver.Pool{Pool: cluster.Pool{Name: "default", Min: defaultNodes, Max: defaultNodes}})
	}
	outline.Immutable = slices.Concat(
		driver.ImmutableOnceBuilt(driver.CannotMove,
			root.Key("providerSpecific").Key("region"), root.Key("providerSpecific").Key("location")),
		driver.ImmutableOnceBuilt(driver.CannotReaddress,
			root.Key("connectivity")+".network.vpcCidr", root.Key("connectivity")+".network.hostCidr",
			root.Key("connectivity")+".network.pods.cidrBlocks", root.Key("connectivity")+".network.services.cidrBlocks"),
	)
	if c.provider() == "aws" {
		outline.Immutable = append(outline.Immutable, driver.ImmutableField{
			FieldRef: driver.ValueField(root.Key("controlPlane").Key("apiMode")), Default: "public", OnceBuilt: true,
			Reason: "the API server's load balancer cannot change between public and private",
		})
		outline.Immutable = append(outline.Immutable, driver.ImmutableOnceBuilt(driver.CannotMove, root.Key("connectivity")+".network.vpcId")...)
	}
	// Further ranges can be added to a VPC.
	if first := driver.ValueField(root.Key("connectivity") + ".network.vpcCidrs[0]"); in.Get(first) != nil {
		fixed := driver.ImmutableField{FieldRef: first, Reason: "a VPC keeps its first range", OnceBuilt: true}
		outline.Immutable = append(outline.Immutable, fixed)
	}
	return outline
}

func (c chart) newPool() *driver.NewPool {
	form := &driver.NewPool{
		At:     c.Metadata.Parent().Key("nodePools"),
		MinKey: "replicas", MaxKey: "replicas", MachineKey: "instanceType", MachineLabel: "Instance type",
	}
	switch c.provider() {
	case "aws", "eks":
		form.MinKey = "minSize"
		form.MaxKey = "maxSize"
	case "azure":
	default:
		form.MachineKey = ""
	}
	return form
}

// Actions offers the later releases of all the provider's templates, since another release may pin another chart.
func (d Driver) Actions(c driver.RunningCluster) []driver.Action {
	outline := d.Outline(c.Input)
	own := chartOf(c.Template)
	templates := slices.DeleteFunc(slices.Clone(c.Templates), func(t cluster.Template) bool { return chartOf(t).provider() != own.provider() })
	// The cluster's own template is preferred, and then one whose schema is that of the release's very chart.
	rank := func(t cluster.Template) int {
		switch {
		case t.Name == c.Template.Name:
			return 0
		case chartOf(t).Version != "":
			return 1
		}
		return 2
	}
	slices.SortStableFunc(templates, func(a, b cluster.Template) int { return cmp.Compare(rank(a), rank(b)) })
	var releases []string
	for _, t := range templates {
		releases = append(releases, chartOf(t).Releases...)
	}
	if !own.TakesRelease && len(releases) > 0 {
		// A chart from before releases starts on the oldest major one.
		oldest := driver.ParseVersion(slices.MinFunc(releases, driver.CompareVersions))
		outline.Version = "0.0.0"
		outline.UpgradeLimit.Below = fmt.Sprintf("%d.0", oldest.Major()+1)
	}

	choices := outline.UpgradeChoices(releases, releasePath)
	for i, choice := range choices {
		offering := slices.IndexFunc(templates, func(t cluster.Template) bool { return slices.Contains(chartOf(t).Releases, choice.Value) })
		if name := templates[offering].Name; name != c.Template.Name {
			choices[i].Template = name
			choices[i].Label = choice.Value + ", with the template " + name
		}
	}
	return []driver.Action{driver.UpgradeAction("Move to a later release. If that takes another template, the values are moved to its layout.",
		"No template offers an active release that can follow this one.", choices)}
}

// Protection finds the label with which the hub's policy refuses a deletion.
func (Driver) Protection(c driver.RunningCluster) string {
	if c.Get(driver.ValueField(preventDeletionPath)) == true {
		return "Turn off " + string(preventDeletionPath) + " first."
	}
	for _, object := range c.Live {
		if _, marked := object.GetLabels()[preventDeletionLabel]; marked {
			return driver.RefOf(object).String() + " on the hub has the label " + preventDeletionLabel + ". That has to go first."
		}
	}
	return ""
}
