package capi

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// group is the control plane, or one entry under workers.
type group struct {
	// list is "" for the control plane.
	list   string
	at     cluster.Path
	fields map[string]any
	// spelled holds the older names that the user wrote, by their current ones.
	spelled  map[string]string
	problems cluster.Problems
}

func groupsOf(data map[string]any) []*group {
	var groups []*group
	add := func(list string, at cluster.Path, fields map[string]any) {
		if fields != nil {
			groups = append(groups, &group{list: list, at: at, fields: fields, spelled: map[string]string{}})
		}
	}
	add("", "controlPlane", driver.Field[map[string]any](data, "controlPlane"))
	for _, list := range workerLists {
		for i, fields := range driver.Items[map[string]any](data, "workers", list) {
			add(list, cluster.Path("workers").Key(list).Index(i), fields)
		}
	}
	return groups
}

// get reads a field by its dotted name.
func (g *group) get(field string) any {
	return driver.Field[any](g.fields, strings.Split(field, ".")...)
}

// path returns the place of a field as the user wrote it.
func (g *group) path(field string) cluster.Path {
	if older, ok := g.spelled[field]; ok {
		field = older
	}
	return g.at + "." + cluster.Path(field)
}

// check applies the rules of the Cluster webhook that a schema cannot state. The fields are in v1beta2's spelling.
func (g *group) check(c class, all []*group) {
	if g.list == "" {
		g.checkControlPlane(c.ControlPlane)
	} else {
		g.checkWorkers(c, all)
	}
	g.checkMetadata()
	g.checkTaints()
	for _, field := range []string{maxSurge, maxUnavailable, maxUnhealthy, maxInFlight} {
		if text, ok := g.get(field).(string); ok && !percentage.MatchString(text) {
			g.problems.Add(g.path(field), "must be a number, or a percentage such as 20%%")
		}
	}
	if g.get(maxSurge) == int64(0) && g.get(maxUnavailable) == int64(0) {
		g.problems.Add(g.path(maxSurge), "cannot be 0 when maxUnavailable is 0 too, or no machine could ever be replaced")
	}
	if text, ok := g.get(rolloutAfter).(string); ok {
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			g.problems.Add(g.path(rolloutAfter), "must be a time such as 2030-01-31T12:00:00Z")
		}
	}
	if seconds, _ := g.get(startupTimeout).(int64); seconds > 0 && seconds < 30 {
		g.problems.Add(g.path(startupTimeout), "must be at least 30 seconds, or 0 for no limit")
	}
}

var percentage = regexp.MustCompile(`^[0-9]+%$`)

func (g *group) checkControlPlane(c controlPlaneClass) {
	switch replicas, set := g.get("replicas").(int64); {
	case set && replicas == 0 && c.Machines:
		g.problems.Add(g.path("replicas"), "must be at least 1")
	case set && replicas%2 == 0 && c.StackedEtcd:
		// The Cluster would be admitted, and its KubeadmControlPlane refused later.
		g.problems.Add(g.path("replicas"), "must be an odd number, such as 1 or 3, because etcd runs on these machines")
	}
	if g.definesHealthCheck() && !c.Machines {
		g.problems.Add(g.path("healthCheck"), "cannot be set: this class's control plane has no machines")
	}
	g.checkHealthCheck(c.machineClass)
}

func (g *group) checkWorkers(c class, all []*group) {
	name, _ := g.get("name").(string)
	sameName := func(other *group) bool { return other.list == g.list && other.get("name") == name }
	switch {
	case name == "":
	case len(validation.IsDNS1123Subdomain(name)) > 0:
		g.problems.Add(g.path("name"), "must be lower-case letters, digits, dashes or dots, with a letter or digit at each end")
	case slices.ContainsFunc(all[:slices.Index(all, g)], sameName):
		g.problems.Add(g.path("name"), "is already the name of another entry in this list")
	}
	if len(c.Workers[g.list]) == 0 {
		g.problems.Add(g.path("class"), "cannot be used: the class defines no %s", g.list)
	}
	className, _ := g.get("class").(string)
	worker, known := c.worker(g.list, className)
	g.checkAutoscaler(worker)
	if g.list != deployments || !known {
		return
	}
	if g.get("replicas") != nil && (worker.Autoscaled || autoscaled(g.fields)) {
		g.problems.Add(g.path("replicas"), "must be left out: this group has an autoscaler's minimum or maximum size")
	}
	g.checkHealthCheck(worker)
}

func (g *group) definesHealthCheck() bool {
	return g.get("healthCheck.checks") != nil || g.get("healthCheck.remediation") != nil
}

func (g *group) checkHealthCheck(c machineClass) {
	if g.get(healthCheckEnabled) == true && !c.HealthCheck && !g.definesHealthCheck() {
		g.problems.Add(g.path(healthCheckEnabled), "needs checks to run, and neither the class nor these values define any")
	}
}

const (
	keyRule   = "must be a name of up to 63 letters, digits, dashes, dots or underscores, after an optional prefix such as example.com/"
	valueRule = "must be up to 63 letters, digits, dashes, dots or underscores, with a letter or digit at each end"
)

func (g *group) checkMetadata() {
	for _, section := range []string{"labels", "annotations"} {
		entries := driver.Field[map[string]any](g.fields, "metadata", section)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			at := g.path("metadata." + section).Key(key)
			name := key
			if section == "annotations" {
				name = strings.ToLower(key)
			}
			switch value, _ := entries[key].(string); {
			case strings.HasPrefix(name, cluster.MarkPrefix):
				g.problems.Add(at, "is reserved for Slipway")
			case len(validation.IsQualifiedName(name)) > 0:
				g.problems.Add(at, "has a key that "+keyRule)
			case section == "labels" && len(validation.IsValidLabelValue(value)) > 0:
				g.problems.Add(at, valueRule)
			}
		}
	}
}

var reservedTaint = regexp.MustCompile(`^(node\.(cloudprovider\.)?kubernetes\.io/.*` +
	`|node\.cluster\.x-k8s\.io/(uninitialized|outdated-revision)` +
	`|node-role\.kubernetes\.io/master)$`)

func (g *group) checkTaints() {
	seen := map[[2]string]bool{}
	for i, taint := range driver.Items[map[string]any](g.fields, "taints") {
		at := g.path("taints").Index(i)
		key := driver.Field[string](taint, "key")
		identity := [2]string{key, driver.Field[string](taint, "effect")}
		switch {
		case key == "":
		case len(validation.IsQualifiedName(key)) > 0:
			g.problems.Add(at.Key("key"), keyRule)
		case reservedTaint.MatchString(key) && key != "node.kubernetes.io/out-of-service":
			g.problems.Add(at.Key("key"), "is reserved for Kubernetes and Cluster API")
		case seen[identity]:
			g.problems.Add(at.Key("key"), "is already used with the same effect")
		}
		seen[identity] = true
		if len(validation.IsValidLabelValue(driver.Field[string](taint, "value"))) > 0 {
			g.problems.Add(at.Key("value"), valueRule)
		}
	}
}
