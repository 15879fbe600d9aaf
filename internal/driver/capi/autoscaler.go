package capi

import (
	"strconv"

	"slipway.dev/slipway/internal/driver/clusterapi"
)

// checkAutoscaler checks a group's bounds, each of which may come from its class. The Cluster's webhook does not read them.
func (g *group) checkAutoscaler(worker machineClass) {
	least, ownLeast := g.bound(clusterapi.AutoscalerMin, worker.Min)
	most, ownMost := g.bound(clusterapi.AutoscalerMax, worker.Max)
	annotations := g.path("metadata.annotations")
	switch {
	case ownLeast && (ownMost || most > 0):
		g.problems = append(g.problems, clusterapi.CheckBounds(annotations.Key(clusterapi.AutoscalerMin), least, most)...)
	case ownMost:
		g.problems = append(g.problems, clusterapi.CheckBounds(annotations.Key(clusterapi.AutoscalerMax), least, most)...)
	}
}

// bound returns the size in one of the group's annotations or, if it has no usable one, the class's.
func (g *group) bound(key string, ofClass int) (size int, own bool) {
	annotations, _ := g.get("metadata.annotations").(map[string]any)
	text, isText := annotations[key].(string)
	if !isText {
		return ofClass, false
	}
	parsed, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		g.problems.Add(g.path("metadata.annotations").Key(key), "must be a whole number of nodes, such as 3")
		return ofClass, false
	}
	return int(parsed), true
}
