package rosa

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Locate maps a field of the control plane or of a pool to the values.
func (Driver) Locate(object *driver.Object, field string) (cluster.Path, bool) {
	rest, inSpec := strings.CutPrefix(strings.TrimPrefix(field, "."), "spec.")
	if !inSpec {
		return "", false
	}
	path, err := cluster.ParsePath(rest)
	if err != nil {
		return "", false
	}
	switch driver.KindOf(object) {
	case controlPlaneKind, poolKind, networkKind, roleConfigKind:
		if in, at := sourceOf(object, path); in == cluster.InValues {
			return at, true
		}
	case clusterapi.MachinePool:
		name, named := strings.CutPrefix(object.GetName(), driver.Field[string](specOf(object), "clusterName")+"-")
		// A name of full length may have been shortened, and then no longer holds the pool's.
		if named && path == "replicas" && len(object.GetName()) < validation.DNS1123LabelMaxLength {
			return cluster.Path(poolsField).Key(name).Key("replicas"), true
		}
	}
	return "", false
}

// sourceOf returns where a field in the spec of one of the provider's objects comes from.
func sourceOf(object *driver.Object, field cluster.Path) (cluster.InputPart, cluster.Path) {
	kind := driver.KindOf(object)
	if f, found := prerequisiteOf(kind); found && !slices.Contains(f.inherited, string(field)) {
		return cluster.InOptions, cluster.Path(f.option).Join(field.Segments()...)
	}
	if kind != poolKind {
		return cluster.InValues, field
	}
	pool := cluster.Path(poolsField).Key(driver.Field[string](specOf(object), "nodePoolName"))
	if field == "nodePoolName" {
		return cluster.InValues, pool
	}
	return cluster.InValues, pool.Join(field.Segments()...)
}
