package capi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// orgSettings are an org's drivers.capi.
type orgSettings struct {
	// RebaseAcrossNamespaces lets a cluster take a class from another namespace than its present one's.
	RebaseAcrossNamespaces bool `json:"rebaseAcrossNamespaces"`
}

// rebaseAction offers the classes on the hub that build on the same providers as the cluster's.
func rebaseAction(c driver.RunningCluster) driver.Action {
	action := driver.Action{
		Name: "rebase", Title: "Rebase",
		Help: "Move the cluster to another ClusterClass. Wherever the two differ, machines are replaced.",
	}
	from := c.Hub.Get(classKind, c.Template.Upstream.Namespace, c.Template.Upstream.Name)
	for _, t := range c.Templates {
		to := c.Hub.Get(classKind, t.Upstream.Namespace, t.Upstream.Name)
		if from == nil || to == nil || from == to || !usable(to) || !sameProviders(from, to) {
			continue
		}
		next, _ := classOf(t)
		action.Choices = append(action.Choices, driver.Choice{
			Value: t.Name, Label: fmt.Sprintf("%s (%s/%s)", t.Title, t.Upstream.Namespace, t.Upstream.Name), Template: t.Name,
			Unavailable: rebaseRefusal(c, t, next), Edits: carryOver(c.Input, next),
		})
	}
	return action
}

// sameProviders reports whether two classes use the same kinds of template, which the webhook requires for a rebase. Bootstrap
// templates may differ.
func sameProviders(from, to *driver.Object) bool {
	was := providers(from)
	now := providers(to)
	for part, kind := range was {
		if other, shared := now[part]; shared && other != kind {
			return false
		}
	}
	return true
}

// providers returns the kind of template behind each part of a class, of either API version.
func providers(object *driver.Object) map[string]string {
	kind := func(part map[string]any, keys ...string) string {
		part = driver.Field[map[string]any](part, keys...)
		return cmp.Or(driver.Field[string](part, "templateRef", "kind"), driver.Field[string](part, "ref", "kind"))
	}
	spec := driver.Field[map[string]any](object.Object, "spec")
	kinds := map[string]string{
		"infrastructure": kind(spec, "infrastructure"),
		"controlPlane":   kind(spec, "controlPlane"),
		"machines":       kind(spec, "controlPlane", "machineInfrastructure"),
	}
	for _, list := range workerLists {
		for _, worker := range driver.Items[map[string]any](spec, "workers", list) {
			part := list + "/" + driver.Field[string](worker, "class")
			kinds[part] = cmp.Or(kind(worker, "infrastructure"), kind(worker, "template", "infrastructure"))
		}
	}
	return kinds
}

// rebaseRefusal says why a cluster cannot move to a class, or returns "". The webhook alone would let it take a class from any
// namespace.
func rebaseRefusal(c driver.RunningCluster, t cluster.Template, next class) string {
	org, err := driver.DecodeSettings[orgSettings](c.Settings)
	if err != nil {
		return fmt.Sprintf("cannot be chosen until an operator mends the org's drivers.capi %v", err)
	}
	if t.Upstream.Namespace != c.Template.Upstream.Namespace && !org.RebaseAcrossNamespaces {
		return "is in another namespace, whose templates would replace the cluster's: " +
			"an operator has to allow that with drivers.capi.rebaseAcrossNamespaces"
	}
	for _, g := range groupsOf(c.Merged) {
		name := driver.Field[string](g.fields, "class")
		if _, known := next.worker(g.list, name); g.list != "" && !known {
			return fmt.Sprintf("has no worker class %s, which pool %s uses", name, driver.Field[string](g.fields, "name"))
		}
	}
	return ""
}

// carryOver writes out what the old template's defaults gave the cluster, and drops the variables that the new class lacks.
func carryOver(in driver.Input, next class) (edits []driver.Edit) {
	unknown := func(path cluster.Path) bool {
		named := func(v variable) bool { return v.Name == path.Segments()[1].Key }
		return path.Parent() == "variables" && !next.ExternalVariables && !slices.ContainsFunc(next.Variables, named)
	}
	var walk func(at cluster.Path, fields map[string]any)
	walk = func(at cluster.Path, fields map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			path := at.Key(key)
			inner, isMap := fields[key].(map[string]any)
			switch _, written := values.Get(in.Overrides, path); {
			case unknown(path) && written:
				edits = append(edits, driver.Edit{FieldRef: driver.ValueField(path)})
			case unknown(path):
			case isMap:
				walk(path, inner)
			case !written:
				edits = append(edits, driver.Edit{FieldRef: driver.ValueField(path), Value: fields[key]})
			}
		}
	}
	walk("", in.Merged)
	return edits
}
