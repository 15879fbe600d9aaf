package drift

import (
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Reflects reports whether a live object has every field as the plan gives it.
func Reflects(backEnd driver.Driver, live *driver.Object, plan cluster.Plan) bool {
	for _, object := range plan.Objects {
		var wrote driver.Object
		if object.Ref != driver.RefOf(live) || yaml.Unmarshal([]byte(object.Manifest), &wrote) != nil {
			continue
		}
		wrote.SetAPIVersion(live.GetAPIVersion())
		fields, _ := Compare(&wrote, live, "", ByDesign(backEnd, live))
		return len(fields) == 0
	}
	return false
}

// ByDesign returns the fields of an object that its back end's controllers may change.
func ByDesign(backEnd driver.Driver, live *driver.Object) []cluster.Path {
	if sharer, shares := backEnd.(driver.Sharer); shares {
		return sharer.ControllerFields(live)
	}
	return nil
}
